// The page of dunlin demo. It joins, waits for the chart and a seat, and then plays.
import { webSocket } from "dunlin";
import { join } from "dunlin/page";
import { type Chart, fingerprint, type Game, type Seat } from "./game.gen.js";
import { element, write } from "./hud/dom.js";
import { Panel } from "./hud/panel.js";
import { say } from "./hud/remark.js";
import { ownName } from "./hud/scoreboard.js";
import { badLink } from "./link.js";
import { Play } from "./play.js";
import { newRenderer } from "./view/scenery.js";

declare global {
	/** The game, for the browser's console and for tests. */
	var demo: Play | undefined;
}

async function main(): Promise<void> {
	const renderer = newRenderer(element("scene", HTMLCanvasElement));
	if (!renderer) return write("remark", "The demo needs a browser with WebGL 2.");

	const panel = new Panel();
	const socket = webSocket(new URL(".", location.href).href.replace(/^http/, "ws"));
	const client = await join<Game>(badLink(socket, panel.weather), { fingerprint, payload: JSON.stringify({ name: ownName() }) });
	let chart: Chart | undefined;
	let seat: Seat | undefined;
	client.onEvent("Chart", (event) => (chart = event));
	client.onEvent("Seat", (event) => (seat = event));
	client.onRefusal((_, text) => say(text));

	while (!chart || !seat) {
		if (client.state === "ended") return;
		client.update(await new Promise<number>(requestAnimationFrame));
	}
	const play = new Play({ client, chart, seat, panel, renderer, socket });
	globalThis.demo = play;
	renderer.setAnimationLoop((now) => play.frame(now));
}

await main();
