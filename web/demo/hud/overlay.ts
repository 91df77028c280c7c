import type { Client } from "dunlin";
import type { Forces, Unit } from "../forces.js";
import type { Game } from "../game.gen.js";
import type { Orders } from "../orders.js";
import type { Rig, Spot } from "../view/rig.js";
import { element, freshContext } from "./dom.js";

/** More routes than this only hide the sea. */
const maxRoutes = 24;
/** The truth is marked for every unit, and for one bird in so many. */
const birdsPerMark = 32;
const chosen = "#d8ffe9";

/** Draws the marks that lie over the scene. Begin each frame with `clear`. */
export class Overlay {
	private readonly canvas = element("overlay", HTMLCanvasElement);
	private context = freshContext(this.canvas);

	constructor(
		private readonly client: Client<Game>,
		private readonly forces: Forces,
		private readonly rig: Rig,
	) {}

	clear(): void {
		this.context = freshContext(this.canvas);
	}

	/** Draws the routes of the selected ships, and a ring where the last order went. */
	routes({ selected, lastOrder }: Orders, now: number): void {
		const ships = [...selected].flatMap((id) => this.forces.units.get(id) ?? []);
		this.context.beginPath();
		for (let i = 0; i < ships.length; i += Math.ceil(ships.length / maxRoutes)) this.route(ships[i]);
		if (lastOrder && now - lastOrder.time < 600) this.polygon(lastOrder, 16 - (now - lastOrder.time) / 40, 24);
		this.stroke(`${chosen}a0`, 1);
	}

	health(): void {
		const { context } = this;
		const percents = this.client.component("Health").field("Percent").data;
		for (const { kind, row, x, y } of this.forces.units.values()) {
			if (kind === "harbour" || percents[row] === 100) continue;
			const p = this.rig.project(x, y, kind === "fort" ? 20 : 7);
			if (p.z < (kind === "fort" ? 1 : 3)) continue;
			const width = Math.min(p.z * (kind === "fort" ? 14 : 3), 48);
			context.fillStyle = "#06202c66";
			context.fillRect(p.x - width / 2, p.y, width, 2);
			context.fillStyle = percents[row] > 40 ? "#8ff0a4c0" : "#ff9166c0";
			context.fillRect(p.x - width / 2, p.y, (width * percents[row]) / 100, 2);
		}
	}

	/** Marks where a witness has each entity, with a line from where it is drawn. */
	truth(witness: Client<Game>): void {
		const { context, client } = this;
		context.beginPath();
		for (let i = 0; i < witness.count; i++) {
			const id = witness.ids[i];
			const row = id % birdsPerMark === 0 || this.forces.units.has(id) ? client.row(id) : -1;
			if (row < 0 || !witness.placed[i]) continue;
			const { x, y, z: scale } = this.projectRow(witness.truePositions, i);
			const drawn = this.projectRow(client.positions, row);
			if (scale <= 0 || drawn.z <= 0) continue;
			const half = this.forces.units.has(id) ? 4 : 2;
			context.moveTo(drawn.x, drawn.y);
			context.lineTo(x, y);
			context.rect(x - half, y - half, 2 * half, 2 * half);
		}
		this.stroke("#ff5cf4", 1.25);
	}

	box(from: Spot, to: Spot): void {
		this.context.beginPath();
		this.context.rect(from.x, from.y, to.x - from.x, to.y - from.y);
		this.area(chosen);
	}

	/** Outlines a fort that is yet to be placed. */
	site(at: Spot, radius: number, fit: boolean): void {
		this.context.beginPath();
		this.polygon(at, radius, 6);
		this.area(fit ? chosen : "#ff6b5b");
	}

	private route(ship: Unit): void {
		const points = this.client.component("Waypoints").get(ship.row)?.Points ?? [];
		const places = points.map(({ X, Y }) => ({ x: X, y: Y }));
		if (places.length === 0) return;
		this.line([ship, ...places]);
		this.polygon(places[places.length - 1], 1.2, 4);
	}

	private polygon({ x, y }: Spot, radius: number, corners: number): void {
		const turn = (2 * Math.PI) / corners;
		this.line(
			Array.from({ length: corners + 1 }, (_, i) => ({ x: x + radius * Math.cos(i * turn), y: y + radius * Math.sin(i * turn) })),
		);
	}

	/** Adds a line on the sea to the path. What passes behind the camera is cut off. */
	private line(places: Spot[]): void {
		const depth = ({ x, y }: Spot) => this.rig.focalLength / this.rig.project(x, y, 0).z - this.rig.camera.near;
		for (let i = 1; i < places.length; i++) {
			const [a, b] = [places[i - 1], places[i]];
			const [da, db] = [depth(a), depth(b)];
			if (da <= 0 && db <= 0) continue;
			const at = (share: number) => this.rig.project(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, 0);
			if (i === 1 || da <= 0) {
				const from = at(da > 0 ? 0 : da / (da - db));
				this.context.moveTo(from.x, from.y);
			}
			const to = at(db > 0 ? 1 : da / (da - db));
			this.context.lineTo(to.x, to.y);
		}
	}

	private projectRow(positions: Float64Array, row: number) {
		return this.rig.project(positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]);
	}

	private stroke(colour: string, width: number): void {
		this.context.strokeStyle = colour;
		this.context.lineWidth = width;
		this.context.stroke();
	}

	private area(colour: string): void {
		this.context.fillStyle = `${colour}30`;
		this.context.fill();
		this.stroke(colour, 1.5);
	}
}
