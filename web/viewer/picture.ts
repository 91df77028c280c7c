import type { Client, Column } from "dunlin";
import type { FlatCamera } from "dunlin/page";

const colours = ["#5cc8ff", "#ffb454", "#7ee08a", "#ff7b9c", "#c29bff", "#f4e663", "#5fe3d0", "#ff8f66"];
/** With more than these on screen, entities lose their names, and then their trails and headings. */
const mostNamed = 40;
const mostDetailed = 1500;
const trailPoints = 12;
const trailStep = 0.2;

/** Draws a client's entities, in as much detail as their number allows. */
export class Picture {
	/** Where each has been, as x and y, the latest first. NaN stands for before it came. */
	private readonly trails: Column<Float64Array>;
	/** Indices into `colours`. */
	private readonly tints: Column<Uint8Array>;
	private sampled = -Infinity;
	/** The rows that are on screen, by colour, so that each colour is one path. */
	private readonly visible: number[][] = colours.map(() => []);

	constructor(
		private readonly client: Client,
		private readonly camera: FlatCamera,
	) {
		this.trails = client.column(Float64Array, 2 * trailPoints, Number.NaN);
		this.tints = client.column(Uint8Array);
		client.onAdd((row) => {
			// Network ids are random, so a recorded entity goes by its name, and has the same colour in every run.
			const sum = [...this.nameOf(row)].reduce((total, character) => total + character.charCodeAt(0), 0);
			this.tints.data[row] = sum % colours.length;
		});
	}

	draw(g: CanvasRenderingContext2D): void {
		const { camera } = this;
		const { positions } = this.client;
		this.sample();
		const count = this.cull();
		this.visible.forEach((rows, colour) => {
			g.fillStyle = g.strokeStyle = colours[colour];
			if (count <= mostDetailed) {
				this.drawTrails(g, rows);
				this.drawMarks(g, rows, count <= 200 ? 5 : 3);
			} else {
				for (const row of rows)
					g.fillRect(camera.screenX(positions[3 * row]) - 1, camera.screenY(positions[3 * row + 1]) - 1, 2, 2);
			}
		});
		if (count <= mostNamed) this.drawNames(g);
	}

	dropTrails(): void {
		this.sampled = -Infinity;
	}

	private sample(): void {
		const { count, positions, placed, time } = this.client;
		const trails = this.trails.data;
		const passed = time - this.sampled;
		if (passed >= 0 && passed < trailStep) return;
		if (passed < 0 || passed > 5 * trailStep) trails.fill(Number.NaN); // after a jump, a line would cut across
		this.sampled = time;
		trails.copyWithin(2, 0, 2 * trailPoints * count);
		for (let row = 0; row < count; row++) {
			for (let k = 0; k < 2; k++) trails[2 * trailPoints * row + k] = placed[row] ? positions[3 * row + k] : Number.NaN;
		}
	}

	private cull(): number {
		const { count, positions, placed } = this.client;
		const { x, y, width, height, scale } = this.camera;
		let visible = 0;
		for (const rows of this.visible) rows.length = 0;
		for (let row = 0; row < count; row++) {
			const beyond = Math.max(
				Math.abs(positions[3 * row] - x) * scale - width / 2,
				Math.abs(positions[3 * row + 1] - y) * scale - height / 2,
			);
			if (!placed[row] || beyond > 20) continue;
			this.visible[this.tints.data[row]].push(row);
			visible++;
		}
		return visible;
	}

	private drawTrails(g: CanvasRenderingContext2D, rows: number[]): void {
		const { camera } = this;
		const { positions } = this.client;
		const trails = this.trails.data;
		g.beginPath();
		for (const row of rows) {
			g.moveTo(camera.screenX(positions[3 * row]), camera.screenY(positions[3 * row + 1]));
			// A canvas ignores a point that is NaN.
			for (let i = trailPoints * row; i < trailPoints * (row + 1); i++) {
				g.lineTo(camera.screenX(trails[2 * i]), camera.screenY(trails[2 * i + 1]));
			}
		}
		g.globalAlpha = 0.35;
		g.lineWidth = 2;
		g.lineJoin = "round";
		g.stroke();
		g.globalAlpha = 1;
	}

	/** Draws drops that point the way that each faces. */
	private drawMarks(g: CanvasRenderingContext2D, rows: number[], radius: number): void {
		const { positions, headings } = this.client;
		g.beginPath();
		for (const row of rows) {
			const x = this.camera.screenX(positions[3 * row]);
			const y = this.camera.screenY(positions[3 * row + 1]);
			const angle = -headings[row];
			g.moveTo(x + 1.8 * radius * Math.cos(angle), y + 1.8 * radius * Math.sin(angle));
			g.arc(x, y, radius, angle + 1, angle - 1);
		}
		g.fill();
	}

	private nameOf(row: number): string {
		const { client } = this;
		// The replay of a game has no such type.
		const recorded = client.declares("RecordedID") ? client.component("RecordedID").get(row)?.Text : undefined;
		return String(recorded ?? client.ids[row]);
	}

	/** Leaves out a name that would lie on another. */
	private drawNames(g: CanvasRenderingContext2D): void {
		const { client, camera } = this;
		const taken: { x: number; y: number; end: number }[] = [];
		g.fillStyle = "#dbe4ee";
		for (const row of this.visible.flat()) {
			const name = this.nameOf(row).replace(/^(.{23}).{2,}/su, "$1…");
			const x = camera.screenX(client.positions[3 * row]) + 10;
			const y = camera.screenY(client.positions[3 * row + 1]) - 8;
			const end = x + g.measureText(name).width;
			if (taken.some((other) => Math.abs(other.y - y) < 12 && other.x < end && x < other.end)) continue;
			taken.push({ x, y, end });
			g.fillText(name, x, y);
		}
	}
}
