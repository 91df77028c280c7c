import { freshContext } from "dunlin/page";
import { element } from "./hud.js";
import { radii } from "./models.js";

/** @typedef {import("./commander.js").Place} Place */

const [friendly, hostile] = ["#9dff8a", "#ff6a55"];

/** Draws over the scene: shots and blasts, the selection and its ways, health, and where the next building would go. */
export class Marks {
	#canvas = /** @type {HTMLCanvasElement} */ (element("marks"));
	#pen = freshContext(this.#canvas);
	/** A shot has a `to`, and a blast has none. @type {{ from: Place, to?: Place, size: number, time: number }[]} */
	#flashes = [];

	/**
	 * @param {import("dunlin").Client} client @param {import("dunlin/three").MapCamera} view
	 * @param {import("./commander.js").Commander} commander @param {import("./terrain.js").Terrain} terrain
	 */
	constructor(client, view, commander, terrain) {
		this.client = client;
		this.view = view;
		this.commander = commander;
		this.terrain = terrain;
		client.onEvent("Fired", ({ Target }, source) => {
			const target = client.row(Number(Target));
			if (source < 0 || target < 0) return;
			const kind = client.template(source);
			const from = this.#placeOf(source, kind === "tower" ? 4 : 1.2);
			this.#flash({ from, to: this.#placeOf(target, 1), size: kind === "infantry" ? 1 : 2.5 });
		});
		client.onEvent("Blast", ({ At }) => {
			const { X: x, Y: y, Z: z } = /** @type {Record<string, number>} */ (At);
			this.#flash({ from: { x, y, z }, size: 4 });
		});
		client.onRemove((row, reason) => {
			const radius = radii[client.template(row)];
			if (reason === "destroyed" && radius) this.#flash({ from: this.#placeOf(row, 1), size: 1.5 * radius });
		});
	}

	/** @param {{ from: Place, to?: Place, size: number }} flash */
	#flash(flash) {
		if (!document.hidden) this.#flashes.push({ ...flash, time: performance.now() });
	}

	/** @param {number} row @param {number} up @returns {Place} */
	#placeOf(row, up = 0) {
		const [x, y, z] = this.client.positions.subarray(3 * row);
		return { x, y, z: z + up };
	}

	/** @param {Place[]} places @param {string} colour @param {number} width */
	#line(places, colour, width = 1.5) {
		const pen = this.#pen;
		pen.beginPath();
		for (const { x, y, z } of places) {
			const point = this.view.toScreen(x, y, z);
			if (point.z > 0) pen.lineTo(point.x, point.y);
		}
		pen.strokeStyle = colour;
		pen.lineWidth = width;
		pen.stroke();
	}

	/** @param {Place} middle @param {number} radius @param {string} colour @param {number} corners */
	#ring({ x, y, z }, radius, colour, corners = 16) {
		const angles = Array.from({ length: corners + 1 }, (_, i) => (2 * Math.PI * (i + 0.5)) / corners);
		const places = angles.map((angle) => ({ x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle), z }));
		this.#line(places, colour, corners === 4 ? 3 : 1.5);
	}

	draw() {
		const { client, commander } = this;
		const { ordered, site, selection } = commander;
		const now = performance.now();
		freshContext(this.#canvas);
		const { rows } = selection;
		for (let i = 0; i < rows.length; i += Math.ceil(rows.length / 6)) this.#way(rows[i]);
		for (const row of rows) this.#ring(this.#placeOf(row), radii[client.template(row)], friendly);
		for (let row = 0; row < client.count; row++) this.#healthBar(row);
		this.#flashes = this.#flashes.filter((flash) => this.#drawFlash(flash, (now - flash.time) / (flash.to ? 130 : 450)));
		if (ordered && now - ordered.time < 500)
			this.#ring(ordered, 4 - (now - ordered.time) / 160, ordered.attack ? hostile : friendly);
		if (site) this.#ring(site, commander.parts.cell / Math.SQRT2, site.fits ? friendly : hostile, 4);
	}

	/** @param {number} row */
	#way(row) {
		const points = /** @type {{ X: number, Y: number }[]} */ (this.client.component("Waypoints").get(row)?.Points ?? []);
		const ahead = points.map(({ X: x, Y: y }) => ({ x, y, z: this.terrain.heightAt({ x, y }) }));
		this.#line([this.#placeOf(row), ...ahead], `${friendly}70`, 1);
	}

	/** @param {number} row */
	#healthBar(row) {
		const health = this.client.component("Health");
		const share = health.field("Left").data[row] / health.field("Full").data[row];
		if (!(share < 1)) return;
		const radius = radii[this.client.template(row)];
		const { x, y, z } = this.#placeOf(row, 1.5 + radius);
		const at = this.view.toScreen(x, y, z);
		const width = 1.6 * radius * at.z;
		if (width <= 0) return;
		this.#pen.fillStyle = "#000a";
		this.#pen.fillRect(at.x - width / 2 - 1, at.y - 1, width + 2, 5);
		this.#pen.fillStyle = `hsl(${110 * share} 90% 55%)`;
		this.#pen.fillRect(at.x - width / 2, at.y, width * share, 3);
	}

	/** Reports whether the flash still lasts. @param {{ from: Place, to?: Place, size: number }} flash @param {number} age */
	#drawFlash({ from, to, size }, age) {
		if (age >= 1) return false;
		if (to) {
			this.#line([from, to], `rgb(255 236 160 / ${1 - 0.7 * age})`, size);
			return true;
		}
		const at = this.view.toScreen(from.x, from.y, from.z);
		this.#pen.beginPath();
		this.#pen.arc(at.x, at.y, Math.max(size * at.z * (0.4 + 0.6 * age), 0), 0, 2 * Math.PI);
		this.#pen.fillStyle = `rgb(255 ${220 - 130 * age} 70 / ${0.9 * (1 - age)})`;
		this.#pen.fill();
		return true;
	}
}
