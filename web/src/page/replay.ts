import type { Client } from "../index.js";
import { typing } from "./gestures.js";
import { Remote, type ReplayStatus } from "./remote.js";

const markup = `
	<div data-part="notice" role="status" style="color: #f5b942; margin-bottom: 6px" hidden></div>
	<fieldset style="display: flex; align-items: center; gap: 10px; min-width: 0; margin: 0; padding: 0; border: 0" disabled>
		<button data-part="toggle" type="button" style="min-width: 5em">Play</button>
		<input data-part="position" type="range" step="any" value="0" aria-label="Position" style="flex: 1; min-width: 0">
		<span data-part="time" style="white-space: nowrap; font-variant-numeric: tabular-nums"></span>
		<select data-part="speed" aria-label="Speed" style="font: inherit"></select>
	</fieldset>`;
const speeds = [0.0625, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
/** In seconds, for the arrow keys. */
const skip = 5;

function clock(seconds: number): string {
	const tenths = Math.round(seconds * 10);
	return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The controls with which to pause a replay, change its speed and seek. The space bar pauses, and two arrows skip. */
export class ReplayBar {
	private readonly remote: Remote;
	private readonly controls: HTMLFieldSetElement;
	private readonly position: HTMLInputElement;
	private readonly speed: HTMLSelectElement;
	private dragging = false;
	private clicked: EventTarget | null = null;

	/** It fills an element. The URL is where the server has the `replay.Playback` as a handler. */
	constructor(
		private readonly parent: HTMLElement,
		private readonly client: Pick<Client, "state">,
		url = "replay",
	) {
		parent.innerHTML = markup;
		this.remote = new Remote(url);
		this.controls = parent.querySelector("fieldset") as HTMLFieldSetElement;
		this.position = this.part("position") as HTMLInputElement;
		this.position.oninput = () => this.remote.set({ time: this.position.valueAsNumber });
		this.position.onpointerdown = () => (this.dragging = true);
		this.position.onpointerup = this.position.onpointercancel = () => (this.dragging = false);
		this.speed = this.part("speed") as HTMLSelectElement;
		for (const speed of speeds) this.offer(speed);
		this.speed.onchange = () => this.remote.set({ speed: Number(this.speed.value) });
		this.part("toggle").onclick = () => this.toggle();
		addEventListener("pointerdown", (e) => (this.clicked = e.target), true);
		// It comes before a camera's arrow keys.
		addEventListener("keydown", (e) => this.press(e), true);
	}

	/** Whether entities may have jumped of late, by a seek. */
	get jumping(): boolean {
		return performance.now() - this.remote.jumped < 500;
	}

	/** Call it in each frame. */
	update(): void {
		const connected = this.client.state === "connected";
		if (connected) this.remote.poll();
		this.controls.disabled = !connected || !this.remote.reached;
		if (this.remote.status && connected) this.show(this.remote.status, this.remote.time);
	}

	private part(name: string): HTMLElement {
		return this.parent.querySelector(`[data-part=${name}]`) as HTMLElement;
	}

	/** Setting the same text again would have a screen reader repeat it. */
	private write(name: string, text: string): void {
		if (this.part(name).textContent !== text) this.part(name).textContent = text;
	}

	private show({ length, speed, paused, ended, cut, damage, omitted }: ReplayStatus, time: number): void {
		this.write("time", `${clock(time)} of ${clock(length)}`);
		this.write("toggle", ended ? "Again" : paused ? "Play" : "Pause");
		this.position.max = String(length);
		if (!this.dragging) this.position.valueAsNumber = time;
		if (this.speed.value !== String(speed)) {
			this.offer(speed);
			this.speed.value = String(speed);
		}
		const notices = cut ? ["This replay was cut short, and plays up to the cut."] : [];
		if (damage.length > 0) notices.push(`The file is ${damage.at(-1)}.`);
		if (omitted > 0) notices.push("Only a sample of the entities is shown, since the server or a link cannot carry them all.");
		this.write("notice", notices.join(" "));
		this.part("notice").hidden = notices.length === 0;
	}

	private offer(speed: number): void {
		const value = String(speed);
		if (![...this.speed.options].some((o) => o.value === value)) this.speed.add(new Option(`${speed}×`, value));
	}

	private toggle(): void {
		const { status } = this.remote;
		if (status) this.remote.set(status.ended ? { time: 0, paused: false } : { paused: !status.paused });
	}

	private press(e: KeyboardEvent): void {
		const { status, time } = this.remote;
		if (!status || this.controls.disabled || e.altKey || e.ctrlKey || e.metaKey) return;
		if (typing(e) && e.target !== this.position && !(e.target === this.speed && e.key === " ")) return;
		// A button that was reached by the keyboard is pressed by the space bar. One that was clicked only has the focus.
		if (e.key === " " && e.target instanceof HTMLButtonElement && e.target !== this.clicked) return;
		if (e.key === " ") this.toggle();
		else if (e.key === "ArrowLeft") this.remote.set({ time: Math.max(time - skip, 0) });
		else if (e.key === "ArrowRight") this.remote.set({ time: Math.min(time + skip, status.length) });
		else return;
		e.preventDefault();
		if (e.target instanceof HTMLButtonElement) e.target.blur();
	}
}
