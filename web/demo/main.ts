// The page of dunlin demo. It joins, waits for the chart and a seat, and then plays.
import { Client, webSocket } from "dunlin";
import { type Chart, fingerprint, type Game, type Seat } from "./game.gen.js";
import { element } from "./hud/dom.js";
import { Panel } from "./hud/panel.js";
import { fitName } from "./hud/scoreboard.js";
import { say, showConnection, showStatus } from "./hud/status.js";
import { badLink } from "./link.js";
import { Play } from "./play.js";
import { newRenderer } from "./view/scenery.js";

declare global {
	/** The game, for the browser's console and for tests. */
	var demo: Play | undefined;
}

const names = ["Avocet", "Curlew", "Godwit", "Plover", "Sanderling", "Turnstone", "Whimbrel"];

async function main(): Promise<void> {
	const renderer = newRenderer(element("scene", HTMLCanvasElement));
	if (!renderer) return showStatus("No WebGL", "The demo needs a browser with WebGL 2.");

	const panel = new Panel();
	const asked = new URLSearchParams(location.search).get("name")?.trim();
	const name = fitName(asked || `Captain ${names[Math.floor(Math.random() * names.length)]}`);
	element("name", HTMLInputElement).value = name;

	const socket = webSocket(new URL(".", location.href).href.replace(/^http/, "ws"));
	const client = new Client<Game>(badLink(socket, panel.weather), { fingerprint, payload: JSON.stringify({ name }) });
	let chart: Chart | undefined;
	let seat: Seat | undefined;
	client.onEvent("Chart", (event) => (chart = event));
	client.onEvent("Seat", (event) => (seat = event));
	client.onRefusal((_, text) => say(text));
	client.onState(() => showConnection(client, Boolean(globalThis.demo)));
	addEventListener("pagehide", () => client.close()); // so that the seat is free at once

	while (!chart || !seat) {
		if (client.state === "ended") return;
		client.update(await new Promise<number>(requestAnimationFrame));
	}
	const play = new Play({ client, chart, seat, panel, renderer, socket });
	globalThis.demo = play;
	showConnection(client, true);
	renderer.setAnimationLoop((now) => play.frame(now));
}

await main();
