import type { Client } from "dunlin";
import type { Spot } from "dunlin/page";
import type { MapCamera } from "dunlin/three";
import type { Forces, Unit } from "../forces.js";
import type { Game } from "../game.gen.js";
import type { Orders } from "../orders.js";
import type { Pen } from "./pen.js";

/** More routes than this only hide the sea. */
const maxRoutes = 24;
/** The truth is marked for every unit, and for one bird in so many. */
const birdsPerMark = 64;
const chosen = 0xd8ffe9;

/** Draws the marks that lie over the scene. */
export class Marks {
	constructor(
		private readonly client: Client<Game>,
		private readonly forces: Forces,
		private readonly rig: MapCamera,
		private readonly pen: Pen,
	) {}

	/** Draws the routes of the selected ships, and a ring where the last order went. */
	routes({ selection, lastOrder }: Orders, now: number): void {
		const ships = selection.ids.flatMap((id) => this.forces.units.get(id) ?? []);
		this.pen.ink(chosen, 0.55);
		for (let i = 0; i < ships.length; i += Math.ceil(ships.length / maxRoutes)) this.route(ships[i]);
		this.pen.ink(chosen);
		if (lastOrder && now - lastOrder.time < 600) this.polygon(lastOrder, 16 - (now - lastOrder.time) / 40, 24);
	}

	/** Draws a bar over each damaged unit that is near enough. */
	health(): void {
		const percents = this.client.component("Health").field("Percent").data;
		for (const { kind, row, x, y } of this.forces.units.values()) {
			if (kind === "harbour" || percents[row] === 100) continue;
			const p = this.rig.toScreen(x, y, kind === "fort" ? 20 : 7);
			const width = Math.min(p.z * (kind === "fort" ? 14 : 3), 48);
			if (width < 10) continue;
			const left = p.x - width / 2;
			this.pen.ink(0x06202c, 0.4).line(left, p.y, left + width, p.y, 2);
			this.pen.ink(percents[row] > 40 ? 0x8ff0a4 : 0xff9166, 0.8).line(left, p.y, left + (width * percents[row]) / 100, p.y, 2);
		}
	}

	/** Marks where a witness has each entity, with a line from where it is drawn. */
	truth(witness: Client<Game>): void {
		const { pen, client } = this;
		pen.ink(0xff5cf4);
		for (let i = 0; i < witness.count; i++) {
			const id = witness.ids[i];
			const row = id % birdsPerMark === 0 || this.forces.units.has(id) ? client.row(id) : -1;
			if (row < 0 || !witness.placed[i]) continue;
			const { x, y, z: scale } = this.projectRow(witness.truePositions, i);
			const drawn = this.projectRow(client.positions, row);
			if (scale <= 0 || drawn.z <= 0) continue;
			const half = this.forces.units.has(id) ? 3.5 : 2;
			pen.line(drawn.x, drawn.y, x, y);
			pen.frame(x - half, y - half, x + half, y + half);
		}
	}

	/** Outlines a fort that is yet to be placed. */
	site(at: Spot, radius: number, fit: boolean): void {
		this.pen.ink(fit ? chosen : 0xff6b5b);
		for (const share of [1, 0.85, 0.3]) this.polygon(at, share * radius, 6);
	}

	private route(ship: Unit): void {
		let from: Spot = ship;
		for (const { X: x, Y: y } of this.client.component("Waypoints").get(ship.row)?.Points ?? []) {
			this.line(from, { x, y });
			from = { x, y };
		}
		if (from !== ship) this.polygon(from, 1.2, 4);
	}

	private polygon({ x, y }: Spot, radius: number, corners: number): void {
		const turn = (2 * Math.PI) / corners;
		const corner = (i: number) => ({ x: x + radius * Math.cos(i * turn), y: y + radius * Math.sin(i * turn) });
		for (let i = 0; i < corners; i++) this.line(corner(i), corner(i + 1));
	}

	/** Draws a line on the sea. What passes behind the camera is cut off. */
	private line(a: Spot, b: Spot): void {
		const { rig } = this;
		const [da, db] = [a, b].map(({ x, y }) => rig.focalLength / rig.toScreen(x, y, 0).z - rig.camera.near);
		if (da <= 0 && db <= 0) return;
		const at = (share: number) => rig.toScreen(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, 0);
		const { x, y } = at(da > 0 ? 0 : da / (da - db));
		const to = at(db > 0 ? 1 : da / (da - db));
		this.pen.line(x, y, to.x, to.y);
	}

	private projectRow(positions: Float64Array, row: number) {
		return this.rig.toScreen(positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]);
	}
}
