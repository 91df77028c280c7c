import type { Cause } from "../index.js";
import type { Status } from "./join.js";

const titles: Partial<Record<Cause, string>> = {
	unreachable: "The server cannot be reached",
	shutdown: "The server has stopped",
	"timed out": "The connection was lost",
	full: "The server is full",
	refused: "The server has refused you",
	mismatch: "This page does not fit the server",
};

let shown: HTMLElement | undefined;

/** The game has no session to send its orders to. */
const stopKeys = (e: Event) => e.stopImmediatePropagation();

function make<K extends keyof HTMLElementTagNameMap>(
	tag: K,
	style: string,
	...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
	const element = document.createElement(tag);
	element.style.cssText = style;
	element.append(...children);
	return element;
}

/** Shows a status over the page. Once the session is over, the page behind it is dimmed, and gets no clicks or keys. */
export function showBanner({ state, ended, retry }: Status): void {
	const title = ended ? (titles[ended.cause] ?? "Disconnected") : state === "connecting" ? "Connecting…" : "Reconnecting…";
	const reason = ended && ended.cause !== "unreachable" && ended.text ? ended.text : "";
	const lines = [
		reason && `${reason[0].toUpperCase()}${reason.slice(1).replace(/\.$/, "")}.`,
		state === "waiting" && "Trying again…",
	];
	const card = make(
		"div",
		"max-width: min(26em, 80vw); padding: 12px 22px; border-radius: 10px; background: #141b24; box-shadow: 0 2px 14px #0008",
		make("strong", "font-size: 17px", title),
		...lines.flatMap((line) => (line ? make("div", "margin-top: 4px; color: #b9c6d4", line) : [])),
	);
	if (retry) {
		const button = make("button", "margin-top: 10px; padding: 8px 18px; font: inherit", "Try again");
		button.onclick = () => {
			button.disabled = true;
			retry();
		};
		card.append(button);
	}
	const banner = make(
		"div",
		`position: fixed; inset: 0; z-index: 1000; display: grid; justify-content: center; align-content: start; padding-top: 22vh;
		color: #fff; font: 14px/1.4 system-ui, sans-serif; text-align: center; overflow-wrap: anywhere;
		${ended ? "background: #0007" : "pointer-events: none"}`,
		card,
	);
	Object.assign(banner, { id: "dunlin-status", role: "alert" }).dataset.state = state;

	// The same again would be read out again.
	if (state === "waiting" && shown?.isConnected && shown.textContent === banner.textContent) return;
	shown?.remove();
	removeEventListener("keydown", stopKeys, true);
	if (state === "connected") return;
	shown = document.body.appendChild(banner);
	if (ended) addEventListener("keydown", stopKeys, true);
}
