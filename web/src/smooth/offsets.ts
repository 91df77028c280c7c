import { copy, LEG, Sample } from "../leg.js";
import type { Column, Table } from "../store/table.js";
import type { Manner } from "./style.js";
import { Fade, type Timeline } from "./timeline.js";

/**
 * An offset is X, Y, Z and heading, then the state of its fade. Under a gentle style, the position is the difference of two
 * decays, and the quicker one follows.
 */
export const AT = 4;
export const UNTIL = 5;
export const HELD = 6;
export const OFFSET = 9;

const from = new Sample();
const to = new Sample();

/** Each row's drawn pose less that of its leg. `fade.to` and `fade.left` are the arguments of the methods that say so. */
export class Offsets {
	readonly column: Column<Float64Array>;
	readonly fade = new Fade();

	constructor(table: Table) {
		this.column = table.column(Float64Array, OFFSET, [0, 0, 0, 0, Infinity, 0, 0, 0, 0]);
	}

	drawn(row: number): boolean {
		return this.column.data[row * OFFSET + AT] < Infinity;
	}

	/** Leaves no offset, as of `fade.to`. */
	clear(row: number): void {
		const o = this.column.data;
		for (let i = 0; i < OFFSET; i++) o[row * OFFSET + i] = 0;
		o[row * OFFSET + AT] = this.fade.to;
	}

	/** Leaves the share `fade.left`. Under a gentle style, where that is x, it leaves 4x³ − 3x⁴ of a jump. */
	shrink(row: number, manner: Manner): void {
		const o = this.column.data;
		const at = row * OFFSET;
		const { left } = this.fade;
		const slow = manner.eases ? left * left * left : left;
		const quick = manner.eases ? slow * left : 0;
		const share = manner.eases ? slow - quick : 0;
		const x = o[at] * slow + o[at + HELD] * share;
		const y = o[at + 1] * slow + o[at + HELD + 1] * share;
		const z = o[at + 2] * slow + o[at + HELD + 2] * share;
		const heading = o[at + 3] * left;
		// Otherwise it would sink into denormal numbers, which are slow. This also clears a NaN.
		const kept = x * x + y * y + z * z + heading * heading > 1e-18;
		o[at] = kept ? x : 0;
		o[at + 1] = kept ? y : 0;
		o[at + 2] = kept ? z : 0;
		o[at + 3] = kept ? heading : 0;
		for (let i = at + HELD; i < at + OFFSET; i++) o[i] = kept ? o[i] * quick : 0;
	}

	/** Shrinks an offset up to `fade.to`. */
	advance(row: number, manner: Manner): void {
		this.fade.advance(this.column.data, row * OFFSET + AT, manner);
		this.shrink(row, manner);
	}

	/** Replaces a leg in `old` by another, at `fade.to`, and keeps the drawn pose in its place. */
	follow(row: number, manner: Manner, t: Timeline, old: Float64Array, at: number, legs: Float64Array, leg: number): void {
		if (this.drawn(row)) {
			const { fade } = this;
			fade.to = Math.max(fade.to, t.last, this.column.data[row * OFFSET + AT]);
			// While it waits, the offset takes in a way that `resume` takes back. None of that may fade before.
			if (!t.waited) this.advance(row, manner);
			t.clock.real = fade.to;
			t.findGame();
			from.time = to.time = t.waited ? t.reached : t.clock.game;
			from.of(old, at);
			to.of(legs, leg);
			this.add(row, manner);
		}
		copy(legs, leg, old, at, LEG);
	}

	/** Takes up the way that a leg has made while the entity waited at the horizon. */
	resume(row: number, manner: Manner, t: Timeline, legs: Float64Array, at: number): void {
		if (!(t.waited && t.reach !== t.reached && this.drawn(row))) return;
		from.time = t.reached;
		to.time = t.reach;
		from.of(legs, at);
		to.of(legs, at);
		this.add(row, manner);
	}

	/** Sets the offset that keeps an entity where it was drawn, on a leg and a timeline that are new to it. */
	keep(row: number, manner: Manner, t: Timeline, legs: Float64Array, positions: Float64Array, headings: Float64Array): void {
		const o = this.column.data;
		const at = row * OFFSET;
		to.time = t.reached;
		to.of(legs, row * LEG);
		o[at] = positions[3 * row] - to.x;
		o[at + 1] = positions[3 * row + 1] - to.y;
		o[at + 2] = positions[3 * row + 2] - to.z;
		to.heading = headings[row] - to.heading;
		to.wrap();
		o[at + 3] = to.heading;
		o.fill(0, at + HELD, at + OFFSET);
		o[at + AT] = t.last;
		o[at + UNTIL] = t.last + manner.time;
	}

	/** Takes up the jump between the two samples. */
	private add(row: number, manner: Manner): void {
		const o = this.column.data;
		const at = row * OFFSET;
		const x = from.x - to.x;
		const y = from.y - to.y;
		const z = from.z - to.z;
		if (manner.maxJump > 0 && Math.sqrt(x * x + y * y + z * z) > manner.maxJump) {
			this.fade.left = 0;
			this.shrink(row, manner);
			return;
		}
		o[at] += x;
		o[at + 1] += y;
		o[at + 2] += z;
		o[at + HELD] += 3 * x;
		o[at + HELD + 1] += 3 * y;
		o[at + HELD + 2] += 3 * z;
		to.heading = o[at + 3] + from.heading - to.heading;
		to.wrap();
		o[at + 3] = to.heading;
		o[at + UNTIL] = o[at + AT] + manner.time;
	}

	/** Moves a sample of a row's leg to the pose to draw. */
	apply(row: number, manner: Manner, t: Timeline, pose: Sample): void {
		const o = this.column.data;
		const at = row * OFFSET;
		const rest = o[at + UNTIL] - o[at + AT];
		const realRate = manner.mode === "decay" && manner.time > 0 ? 1 / manner.time : rest > 0 ? 1 / rest : 0;
		const rate = realRate / Math.max(t.clock.latest.speed, 1);
		pose.x += o[at];
		pose.y += o[at + 1];
		pose.z += o[at + 2];
		pose.heading += o[at + 3];
		pose.wrap();
		const slow = manner.eases ? 3 * rate : rate;
		const quick = manner.eases ? rate : 0;
		pose.vx -= o[at] * slow - o[at + HELD] * quick;
		pose.vy -= o[at + 1] * slow - o[at + HELD + 1] * quick;
		pose.vz -= o[at + 2] * slow - o[at + HELD + 2] * quick;
	}
}
