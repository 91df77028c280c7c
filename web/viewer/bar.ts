import type { Client } from "dunlin";
import type { Recording } from "./recording.js";

export function element(id: string): HTMLElement {
	return document.getElementById(id) as HTMLElement;
}

/** Sets an element's text, which is never read as HTML. Setting the same again would have a screen reader repeat it. */
function write(id: string, text: string): void {
	if (element(id).textContent !== text) element(id).textContent = text;
}

/** Fills in the bars above and below the picture. */
export function showStatus(client: Client, { name, duration, loop, replay }: Recording): void {
	const over = !loop && client.time > duration;
	write("name", name);
	write("state", client.ended ? "disconnected" : client.state);
	element("state").dataset.state = client.state;
	write("count", `${client.count.toLocaleString("en")} ${client.count === 1 ? "entity" : "entities"}`);
	if (replay) return; // its own bar tells the time
	if (over) write("time", "The recording has ended; --loop repeats it");
	else write("time", `${client.time.toFixed(1)} s${loop ? ", in loops of" : " of"} ${duration.toFixed(1)} s`);
}
