import { write } from "./dom.js";

let fading: ReturnType<typeof setTimeout> | undefined;

/** Shows a remark for a few seconds. */
export function say(text: string): void {
	write("remark", `${text.charAt(0).toUpperCase()}${text.slice(1)}.`);
	clearTimeout(fading);
	fading = setTimeout(() => write("remark", ""), 5000);
}
