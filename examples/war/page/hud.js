import { teamColours, teamNames } from "./models.js";

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} name */
const buttons = (name) => [.../** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll(`[data-${name}]`))];

/** @param {HTMLElement} target @param {string} text */
function write(target, text) {
	if (target.textContent !== text) target.textContent = text;
}

/** The panels: what they show, and what their buttons do. */
export class Hud {
	#looked = false;
	#remarkEnds = 0;

	/**
	 * @param {import("dunlin").Client} client @param {import("./commander.js").Commander} commander
	 * @param {Record<string, { Cost: number, Units: number }>} wares @param {boolean} watching
	 */
	constructor(client, commander, wares, watching) {
		this.client = client;
		this.commander = commander;
		this.watching = watching;
		const { selection } = commander;
		commander.say = (text) => this.say(text);
		client.onRefusal((_, text) => this.say(text));

		for (const [kind, { Cost, Units }] of Object.entries(wares).sort(([, a], [, b]) => b.Units - a.Units || b.Cost - a.Cost)) {
			const button = element("wares").appendChild(document.createElement("button"));
			button.append(kind, Object.assign(document.createElement("small"), { textContent: Cost }));
			button.dataset.cost = String(Cost);
			if (Units) button.onclick = () => commander.make(kind);
			else button.dataset.tool = kind;
		}
		for (const b of buttons("tool"))
			b.onclick = () => (commander.tool = commander.tool === b.dataset.tool ? "" : `${b.dataset.tool}`);
		for (const b of buttons("verb")) b.onclick = () => commander.order(`${b.dataset.verb}`);
		for (const b of buttons("control")) b.onclick = () => this.#control(`${b.dataset.control}`);
		for (const b of buttons("group")) {
			const group = Number(b.dataset.group);
			let pressed = 0;
			b.onpointerdown = (e) => (pressed = e.timeStamp);
			b.onpointerup = (e) =>
				e.timeStamp - pressed > 400 || !selection.sizeOf(group) ? selection.store(group) : selection.recall(group);
			b.oncontextmenu = (e) => e.preventDefault();
		}
		element("all").onclick = () => selection.selectAll();
		element("none").onclick = () => commander.cancel();
		element("queue").onclick = () => (commander.queue = !commander.queue);
		element("pause").onclick = () => this.#control(client.speed ? "pause" : "resume");
		const shape = /** @type {HTMLSelectElement} */ (element("shape"));
		shape.onchange = () => {
			commander.shape = shape.value;
			shape.blur();
		};
		// A button's title is its key.
		addEventListener("keydown", (e) => {
			const button = [...document.querySelectorAll("button")].find(({ title }) => title.toLowerCase() === e.key.toLowerCase());
			if (!watching && !e.ctrlKey && !e.metaKey && !e.repeat) button?.click();
		});
	}

	/** @param {string} text */
	say(text) {
		write(element("remark"), `${text[0].toUpperCase()}${text.slice(1)}.`);
		this.#remarkEnds = performance.now() + 3000;
	}

	/** @param {string} Do */
	async #control(Do) {
		element("menu").hidePopover();
		const refusal = await this.client.ask("Control", { Do });
		if (refusal || Do === "save") this.say(refusal || "saved");
	}

	update() {
		const { client, commander, watching } = this;
		const sides = [];
		for (let row = 0; row < client.count; row++) {
			const side = client.component("Side").get(row);
			if (side) sides[commander.teamOf(row)] = side;
			if (!this.#looked && client.template(row) === "base" && commander.teamOf(row) === commander.team) {
				commander.lookAt(row, (commander.team ? -1 : 1) * (innerWidth > innerHeight ? 32 : 16));
				this.#looked = true;
			}
		}
		if (!sides[0] || !sides[1]) return;
		document.body.dataset.role = watching ? "viewer" : "player";
		if (watching) return write(element("side"), "Replay");

		commander.team = sides.findIndex((side) => side.Yours);
		const [own, enemy] = [sides[commander.team], sides[1 - commander.team]];
		write(element("side"), `${teamNames[commander.team]}${enemy.Human ? "" : " vs computer"}`);
		element("side").style.color = teamColours[commander.team];
		write(element("credits"), String(own.Credits));
		write(element("pause"), client.speed ? "Pause" : "Resume");
		element("pause").ariaPressed = String(!client.speed);
		element("queue").ariaPressed = String(commander.queue);
		for (const b of buttons("tool")) b.ariaPressed = String(commander.tool === b.dataset.tool);
		for (const b of buttons("cost"))
			b.disabled = Number(own.Credits) < Number(b.dataset.cost) && commander.tool !== b.dataset.tool;
		for (const b of buttons("group")) {
			const size = commander.selection.sizeOf(Number(b.dataset.group));
			write(b, size ? `${b.dataset.group}: ${size}` : `${b.dataset.group}`);
		}
		element("end").hidden = !own.Beaten && !enemy.Beaten;
		write(element("verdict"), own.Beaten ? "Defeat" : "Victory");
		if (performance.now() > this.#remarkEnds) write(element("remark"), client.speed ? "" : "Paused. You can still give orders.");
	}
}
