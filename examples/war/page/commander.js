import { Gestures, Selection } from "dunlin/page";
import { units } from "./models.js";

/** @typedef {import("dunlin/page").Spot} Spot */
/** @typedef {import("dunlin/page").Press} Press */
/** @typedef {{ x: number, y: number, z: number }} Place */

/** @param {Place} place */
const vector = ({ x, y, z }) => ({ X: x, Y: y, Z: z });

/** Turns what the player does into commands. The server checks each of them again. */
export class Commander {
	/** The player's own team, or −1. */
	team = -1;
	/** What the next click does instead of selecting: "attack", or the kind of building that it places. */
	tool = "";
	queue = false;
	shape = "square";
	/** The last order, for its mark. @type {Place & { attack: boolean, time: number } | undefined} */
	ordered;
	/** The square under the mouse, and whether the server would build there. @type {Place & { fits: boolean } | undefined} */
	site;
	#surveying = false;
	/** Shows a remark. @type {(text: string) => void} */
	say = () => {};

	/**
	 * @param {{ client: import("dunlin").Client, stage: import("dunlin/three").Stage, view: import("dunlin/three").MapCamera,
	 *   terrain: import("./terrain.js").Terrain, canvas: HTMLElement, cell: number }} parts
	 */
	constructor(parts) {
		const { client, stage, view, canvas } = parts;
		this.parts = parts;
		const mine = (/** @type {number} */ row) => this.teamOf(row) === this.team && units.includes(client.template(row));
		this.selection = new Selection(client, (row) => mine(row) && client.parent(row) < 0);
		this.selection.onRecallAgain = () => this.lookAt(this.selection.rows[0]);
		this.gestures = new Gestures(canvas, {
			camera: view,
			tap: (at, press) => this.#tap(at, press),
			order: (at, press) => (this.tool ? this.cancel() : this.#orderAt(at, press)),
			box: (from, to, { add }) => this.selection.select(stage.pickBox(view.camera, view.clip(from), view.clip(to)), add),
		});
	}

	/** @param {number} row */
	teamOf(row) {
		return this.parts.client.component("Team").field("Value").data[row];
	}

	/** @param {number} row @param {number} eastward */
	lookAt(row, eastward = 0) {
		const { client, view } = this.parts;
		view.moveTo(client.positions[3 * row] + eastward, client.positions[3 * row + 1]);
	}

	/** Puts the tool away, or else lets go of the selection. */
	cancel() {
		if (!this.tool) this.selection.clear();
		this.tool = "";
	}

	/** Gives the selection an order. @param {string} Verb @param {object} details */
	order(Verb, details = {}) {
		const plain = { To: { X: 0, Y: 0, Z: 0 }, Target: 0, Queue: this.queue, Shape: this.shape };
		const Units = this.selection.ids;
		if (Units.length > 0) this.parts.client.send("Order", { Verb, Units, ...plain, ...details });
		else if (this.team >= 0) this.say("select some units first");
	}

	/** @param {Place} place @param {Press} press */
	orderTo(place, { add }) {
		const attack = this.tool === "attack";
		this.order(attack ? "attack" : "move", { To: vector(place), Queue: this.queue || add });
		this.ordered = { ...place, attack, time: performance.now() };
		this.tool = "";
	}

	/** Buys units, or a building at a place. @param {string} Kind @param {Place} at */
	make(Kind, at = { x: 0, y: 0, z: 0 }) {
		this.parts.client.send("Make", { Kind, At: vector(at), Trial: false });
	}

	/** Asks the server about the square under the mouse, so that its outline tells the truth. */
	async update() {
		const { hover } = this.gestures;
		if (!hover || !this.tool || this.tool === "attack") this.site = undefined;
		else if (!this.#surveying) {
			const { x, y, z } = this.#ground(hover);
			const middle = (/** @type {number} */ v) => (Math.floor(v / this.parts.cell) + 0.5) * this.parts.cell;
			this.#surveying = true;
			const refusal = await this.parts.client.ask("Make", { Kind: this.tool, At: vector({ x, y, z }), Trial: true });
			this.#surveying = false;
			this.site = { x: middle(x), y: middle(y), z, fits: !refusal };
		}
	}

	/** @param {Spot} at @returns {Place} */
	#ground(at) {
		const { view, terrain } = this.parts;
		const { x, y, z } = view.toWorld(at, terrain.mesh);
		return { x: Math.min(Math.max(x, 0), terrain.bounds.right), y: Math.min(Math.max(y, 0), terrain.bounds.top), z };
	}

	/** Returns the row of the unit or building at a point of the screen, or −1. @param {Spot} at @param {Press} press */
	#pick(at, { touch }) {
		const { client, stage, view } = this.parts;
		const filter = (/** @type {number} */ row) => client.component("Health").has(row) && client.parent(row) < 0;
		return client.row(stage.pick(view.camera, view.clip(at), { filter, slack: (touch ? 32 : 20) / view.height }));
	}

	/** @param {number} row */
	#boards(row) {
		const { client } = this.parts;
		const men = this.selection.rows;
		return client.template(row) === "truck" && men.length > 0 && men.every((man) => client.template(man) === "infantry");
	}

	/** @param {Spot} at @param {Press} press */
	#tap(at, press) {
		const { client, stage, view } = this.parts;
		const row = this.#pick(at, press);
		const own = row >= 0 && this.selection.selectable(row);
		if (this.tool === "attack") this.#orderAt(at, press);
		else if (this.tool) {
			this.make(this.tool, this.#ground(at));
			if (this.tool !== "wall") this.tool = "";
		} else if (own && press.double) {
			const filter = (/** @type {number} */ other) => client.template(other) === client.template(row);
			this.selection.select(stage.pickBox(view.camera, { x: -1, y: -1 }, { x: 1, y: 1 }, { filter }), press.add);
		} else if (press.touch && this.selection.ids.length > 0 && (!own || this.#boards(row))) this.#orderAt(at, press);
		else this.selection.select(own ? [client.ids[row]] : [], press.add);
	}

	/** @param {Spot} at @param {Press} press */
	#orderAt(at, press) {
		const { client } = this.parts;
		const row = this.#pick(at, press);
		const attack = row >= 0 && this.teamOf(row) !== this.team;
		if (!attack && !(row >= 0 && this.#boards(row))) return this.orderTo(this.#ground(at), press);
		const [x, y, z] = client.positions.subarray(3 * row);
		this.order("target", { Target: client.ids[row], Queue: this.queue || press.add });
		this.ordered = { x, y, z, attack, time: performance.now() };
		this.tool = "";
	}
}
