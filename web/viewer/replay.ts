import type { Client } from "dunlin";
import { element, write } from "./bar.js";
import type { Recording } from "./recording.js";
import { Remote, type Status } from "./remote.js";

const markup = `
	<button id="toggle" type="button" style="width: 5.5em">Play</button>
	<input id="position" type="range" step="any" value="0" aria-label="Position" style="flex: 1; min-width: 0; accent-color: #9fb4cc">
	<select id="speed" aria-label="Speed" style="font: inherit; color-scheme: dark"></select>`;
const speeds = [0.0625, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
/** In seconds, for the arrow keys. */
const skip = 5;

function clock(seconds: number): string {
	const tenths = Math.round(seconds * 10);
	return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The bar with which to pause a replay, change its speed and seek. */
export class ReplayBar {
	private readonly remote = new Remote();
	private readonly position: HTMLInputElement;
	private readonly speed: HTMLSelectElement;
	private dragging = false;

	/** A replay does not say where its world lies, so the bar grows `box` round what it has seen. */
	constructor(
		private readonly client: Client,
		private readonly box: Pick<Recording, "min" | "max">,
	) {
		const bar = document.createElement("footer");
		bar.innerHTML = markup;
		const notice = Object.assign(document.createElement("footer"), { id: "notice", role: "status" });
		notice.style.cssText = "display: none; color: #f5b942; white-space: normal";
		document.querySelector("footer")?.before(notice, bar);

		this.position = element("position") as HTMLInputElement;
		this.position.oninput = () => this.remote.set({ time: this.position.valueAsNumber });
		this.position.onpointerdown = () => (this.dragging = true);
		this.position.onpointerup = this.position.onpointercancel = () => (this.dragging = false);
		this.speed = element("speed") as HTMLSelectElement;
		for (const speed of speeds) this.offer(speed);
		this.speed.onchange = () => this.remote.set({ speed: Number(this.speed.value) });
		element("toggle").onclick = () => this.toggle();
		addEventListener("keydown", (e) => this.press(e));
	}

	/** Whether entities may have jumped of late. */
	get jumping(): boolean {
		return performance.now() - this.remote.jumped < 500;
	}

	update(): void {
		if (this.client.state === "connected") this.remote.poll();
		this.frame();
		if (this.remote.status) this.show(this.remote.status);
	}

	private show({ time, length, speed, paused, ended, cut, damage }: Status): void {
		write("time", `${clock(time)} of ${clock(length)}`);
		write("toggle", ended ? "Again" : paused ? "Play" : "Pause");
		this.position.max = String(length);
		if (!this.dragging) this.position.valueAsNumber = time;
		if (this.speed.value !== String(speed)) {
			this.offer(speed);
			this.speed.value = String(speed);
		}
		const notices = cut ? ["This replay was cut short, and plays up to the cut."] : [];
		if (damage.length > 0) notices.push(`The file is ${damage.at(-1)}.`);
		write("notice", notices.join(" "));
		element("notice").style.display = notices.length > 0 ? "" : "none";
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
		const { status } = this.remote;
		if (!status || e.altKey || e.ctrlKey || e.metaKey || e.target === this.speed) return;
		if (e.key === " " && !(e.target instanceof HTMLButtonElement)) this.toggle();
		else if (e.key === "ArrowLeft") this.remote.set({ time: Math.max(status.time - skip, 0) });
		else if (e.key === "ArrowRight") this.remote.set({ time: Math.min(status.time + skip, status.length) });
		else return;
		e.preventDefault();
	}

	/** Each time that the box grows, it leaves room to spare, so that the picture seldom shifts. */
	private frame(): void {
		const { count, placed, positions } = this.client;
		const { min, max } = this.box;
		for (const [k, axis] of (["X", "Y"] as const).entries()) {
			let least = Infinity;
			let most = -Infinity;
			for (let row = 0; row < count; row++) {
				if (!placed[row]) continue;
				least = Math.min(least, positions[3 * row + k]);
				most = Math.max(most, positions[3 * row + k]);
			}
			if (least > most) return;
			if (min[axis] === max[axis]) {
				min[axis] = least - 5;
				max[axis] = most + 5;
			}
			const spare = (max[axis] - min[axis]) / 8;
			if (least < min[axis]) min[axis] = least - spare;
			if (most > max[axis]) max[axis] = most + spare;
		}
	}
}
