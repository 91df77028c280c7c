import type { Client } from "dunlin";
import type { Game } from "../game.gen.js";
import { element, write } from "./dom.js";

/** Shows a message over the game, or with no title takes it away. */
export function showStatus(title: string, text = "", final = false): void {
	element("status").hidden = !title;
	element("again").hidden = !final;
	write("status-title", title);
	write("status-text", text);
}

export function showConnection({ state, ended }: Client<Game>, playing: boolean): void {
	if (ended) {
		const turnedAway = ended.cause === "refused" || ended.cause === "full";
		showStatus(turnedAway ? "Refused" : "Disconnected", sentence(ended.text || ended.cause), true);
	} else if (state === "reconnecting") {
		showStatus("Reconnecting…", "Your place is kept for 30 seconds.");
	} else {
		showStatus(playing ? "" : "Connecting…");
	}
}

let fading: ReturnType<typeof setTimeout> | undefined;

/** Shows a remark for a few seconds. */
export function say(text: string): void {
	write("remark", sentence(text));
	clearTimeout(fading);
	fading = setTimeout(() => write("remark", ""), 5000);
}

function sentence(text: string): string {
	return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
