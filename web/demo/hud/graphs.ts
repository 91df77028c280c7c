import type { Client } from "dunlin";
import { freshContext } from "dunlin/page";
import type { Game } from "../game.gen.js";
import { count, element, write } from "./dom.js";

const samples = 60;
const sampleMs = 500;

/** The last half minute of one figure. Its top is at least `floor`, so that a calm figure looks calm. */
class Graph {
	private readonly values: number[] = [];

	constructor(
		private readonly id: string,
		private readonly unit: string,
		private readonly floor: number,
	) {}

	add(value: number): void {
		if (this.values.push(value) > samples) this.values.shift();
		write(`${this.id}-value`, `${value < 10 && this.unit ? value.toFixed(1) : count(value)} ${this.unit}`);
		const canvas = element(this.id, HTMLCanvasElement);
		const { clientWidth: width, clientHeight: height } = canvas;
		const top = Math.max(this.floor, ...this.values);
		const x = (i: number) => (width * (i + samples - this.values.length)) / (samples - 1);
		const context = freshContext(canvas);
		context.beginPath();
		for (const [i, v] of this.values.entries()) context.lineTo(x(i), height - 1 - ((height - 3) * v) / top);
		context.strokeStyle = "#7fe3d4";
		context.lineWidth = 1.5;
		context.stroke();
		context.lineTo(width, height);
		context.lineTo(x(0), height);
		context.fillStyle = "#7fe3d426";
		context.fill();
	}
}

export class Graphs {
	private readonly bytes = new Graph("bytes", "kB/s", 50);
	private readonly entities = new Graph("entities", "", 1000);
	private readonly tick = new Graph("tick", "ms", 50);
	private readonly frame = new Graph("frame", "ms", 33);
	private last: { time: number; bytes: number };
	private frames = 0;
	private tickMs = 0;

	constructor(private readonly client: Client<Game>) {
		this.last = { time: performance.now(), bytes: client.stats.bytesReceived };
		client.onEvent("Pulse", (pulse) => {
			this.tickMs = pulse.TickMs;
			write("total", count(pulse.Entities));
		});
	}

	/** Counts a frame. */
	update(now: number): void {
		this.frames++;
		const elapsed = now - this.last.time;
		if (elapsed < sampleMs) return;
		const { stats, count: held } = this.client;
		this.bytes.add((stats.bytesReceived - this.last.bytes) / elapsed);
		this.entities.add(held);
		this.tick.add(this.tickMs);
		this.frame.add(elapsed / this.frames);
		write("round-trip", `round trip ${count(stats.roundTrip)} ms`);
		this.last = { time: now, bytes: stats.bytesReceived };
		this.frames = 0;
	}
}
