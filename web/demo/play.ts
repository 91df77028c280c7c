import type { Client, Dialer } from "dunlin";
import type { Minimap } from "dunlin/page";
import type { WebGLRenderer } from "three";
import { Shore } from "./chart.js";
import { Controls } from "./controls.js";
import { type Detail, details, Governor } from "./detail.js";
import { Forces } from "./forces.js";
import type { Chart, Game, Seat } from "./game.gen.js";
import { count, element, write } from "./hud/dom.js";
import { Graphs } from "./hud/graphs.js";
import { newMinimap } from "./hud/minimap.js";
import type { Panel } from "./hud/panel.js";
import { showScores } from "./hud/scoreboard.js";
import { badLink } from "./link.js";
import { Orders } from "./orders.js";
import { Cast } from "./view/cast.js";
import { sinking } from "./view/fleet.js";
import { Marks } from "./view/marks.js";
import { Scenery } from "./view/scenery.js";
import { Witness } from "./witness.js";

interface Parts {
	client: Client<Game>;
	chart: Chart;
	seat: Seat;
	panel: Panel;
	renderer: WebGLRenderer;
	/** The way to the server, without the panel's trouble. */
	socket: Dialer;
}

/** Milliseconds between repaintings of the fog and the panels. */
const mapInterval = 120;

/** Wires the parts of a running game together, and steps them. */
export class Play {
	readonly client: Client<Game>;
	readonly seat: Seat;
	readonly shore: Shore;
	readonly scenery: Scenery;
	readonly forces: Forces;
	readonly orders: Orders;
	readonly witness: Witness;
	private readonly panel: Panel;
	private readonly cast: Cast;
	private readonly controls: Controls;
	private readonly marks: Marks;
	private readonly minimap: Minimap;
	private readonly graphs: Graphs;
	private readonly governor = new Governor();
	private last = performance.now();
	private mapped = -Infinity;

	constructor({ client, chart, seat, panel, renderer, socket }: Parts) {
		this.client = client;
		this.seat = seat;
		this.panel = panel;
		this.shore = new Shore(chart.Size, chart.Cells, chart.Land);
		this.scenery = new Scenery(renderer, this.shore);
		const { rig, sparks, pen } = this.scenery;
		this.cast = new Cast(client, this.scenery, seat.FortRadius);
		this.forces = new Forces(client, ({ x, y, kind }) => sparks.explosion([x, y, 2], kind === "fort" ? 3 : 1));
		this.orders = new Orders(client, this.cast.stage, rig, seat.Team);
		this.controls = new Controls(renderer.domElement, rig, this.orders);
		this.marks = new Marks(client, this.forces, rig, pen);
		this.minimap = newMinimap(client, this.shore, this.scenery, this.orders);
		this.graphs = new Graphs(client);
		this.witness = new Witness(badLink(socket, { latency: 0, jitter: 0, loss: 0 }), seat.Ticket);

		showScores(client, seat.Team);
		panel.onSmoothing((style) => client.setStyle("", { ...style, bank: 0.035, linger: sinking }));
		element("all").addEventListener("click", () => this.orders.selection.selectAll());
		element("queue").addEventListener("click", () => (this.orders.queueing = !this.orders.queueing));
		element("build").addEventListener("click", () => this.orders.toggleBuilding());
		client.onEvent("Shot", ({ To, Flight }, source) => {
			const gun = source < 0 ? undefined : this.forces.units.get(client.ids[source]);
			if (gun) sparks.shot([gun.x, gun.y, gun.kind === "ship" ? 1.5 : 12], To.X, To.Y, Flight);
		});
		rig.moveTo(seat.Front.X, seat.Front.Y);
	}

	frame(now: number): void {
		const { client, scenery, panel } = this;
		const seconds = Math.max(now - this.last, 0) / 1000;
		this.last = now;
		const detail = this.chooseDetail(seconds);
		scenery.resize(Math.min(devicePixelRatio, detail.pixelRatio));
		this.controls.update(Math.min(seconds, 0.25));

		if (client.state !== "ended") {
			client.look({ ...scenery.rig.focus, radius: detail.reach * (200 + 1.3 * scenery.rig.distance) });
			client.update(now);
		}
		this.witness.update(panel.truth && client.state !== "ended", now, scenery.rig.focus);
		this.forces.update();
		this.cast.update(detail, panel.colourByBand);
		this.cast.markWater(this.forces, this.orders.selection);
		if (now - this.mapped > mapInterval) {
			this.mapped = now;
			this.drawMaps();
		}
		this.minimap.draw();
		this.drawMarks(now);
		scenery.draw(client.time, seconds);
		this.graphs.update(now);
	}

	private chooseDetail(seconds: number): Detail {
		const { governor, panel } = this;
		if (panel.detail === undefined) governor.frame(seconds);
		write("automatic", `automatic (${details[governor.level].name})`);
		return details[panel.detail ?? governor.level];
	}

	private drawMaps(): void {
		const { air } = this.scenery;
		if (this.seat.Team !== 0) {
			air.cover();
			for (const unit of this.forces.units.values())
				if (unit.team === this.seat.Team) air.reveal(unit.x, unit.y, this.seat.Sight);
		}
		for (const [band, n] of this.cast.census().entries()) write(`band-${band}`, count(n));
		element("build").ariaPressed = String(this.orders.building);
		element("queue").ariaPressed = String(this.orders.queueing);
	}

	private drawMarks(now: number): void {
		const { marks, orders, seat } = this;
		this.scenery.pen.reset();
		marks.routes(orders, now);
		marks.health();
		if (this.witness.client) marks.truth(this.witness.client);
		if (orders.site) marks.site(orders.site, seat.FortRadius, orders.site.fits);
	}
}
