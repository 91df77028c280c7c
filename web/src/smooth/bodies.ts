import { copy, equal, Sample, Sweep, TURN } from "../leg.js";
import { Lists } from "../store/lists.js";
import type { Column, Table } from "../store/table.js";
import type { Manner } from "./style.js";
import { Fade, type Timeline } from "./timeline.js";

/** A shape is a rotation and a scale. A reshaping adds the time that it is of, and the time at which it arrived. */
export const SHAPE = 7;
export const OF = SHAPE;
export const HEARD = SHAPE + 1;
export const upright = [0, 0, 0, 1, 1, 1, 1];

/** The bits that say what an entity has. */
export const ROTATES = 1;
export const SCALES = 2;

/** A body is the shape drawn, the one that it is on its way to and the last that was heard of, then a fade and a roll. */
const GOAL = SHAPE;
const LATEST = 2 * SHAPE;
const FADE = 3 * SHAPE;
const ROLL = FADE + 2;
const BODY = ROLL + 1;

const bankTime = 0.3;
const maxBank = Math.PI / 3;
const fade = new Fade();
const sample = new Sample();
const trig = new Sweep();

/** Scales the rotation at a place to length one. Without a length, it becomes no rotation. */
export function normalise(q: Float64Array, at: number): void {
	const length = Math.sqrt(q[at] * q[at] + q[at + 1] * q[at + 1] + q[at + 2] * q[at + 2] + q[at + 3] * q[at + 3]);
	for (let i = 0; i < 4; i++) q[at + i] = length > 0 && length < Infinity ? q[at + i] / length : upright[i];
}

/** The drawn rotations and scales. */
export class Bodies {
	private readonly bodies: Column<Float64Array>;
	private readonly queues: Lists;

	constructor(
		table: Table,
		private readonly rotations: Column<Float64Array>,
		private readonly scales: Column<Float64Array>,
	) {
		this.bodies = table.column(Float64Array, BODY, [...upright, ...upright, ...upright, Infinity, 0, 0]);
		this.queues = new Lists(table, SHAPE + 2);
	}

	hear(row: number, reshaping: Float64Array): void {
		const b = this.bodies.data;
		if (equal(reshaping, 0, b, row * BODY + LATEST, SHAPE)) return;
		copy(reshaping, 0, b, row * BODY + LATEST, SHAPE);
		if (b[row * BODY + FADE] < Infinity) this.queues.add(row, reshaping);
	}

	/** Has the next frame show the latest shape at once. */
	snap(row: number): void {
		this.bodies.data[row * BODY + FADE] = Infinity;
		this.queues.cut(row);
	}

	/** Stops drawing a row's shape. */
	end(row: number): void {
		this.snap(row);
		this.bodies.data[row * BODY + ROLL] = 0;
		for (let i = 0; i < 4; i++) this.rotations.data[4 * row + i] = upright[i];
		this.scales.data.fill(1, 3 * row, 3 * row + 3);
	}

	draw(row: number, has: number, manner: Manner, t: Timeline, legs: Float64Array, leg: number): void {
		const b = this.bodies.data;
		const at = row * BODY;
		const q = this.rotations.data;
		this.play(row, manner, t);
		for (let i = 0; i < 3; i++) this.scales.data[3 * row + i] = has & SCALES ? b[at + 4 + i] : 1;
		if (manner.bank === 0) {
			for (let i = 0; i < 4; i++) q[4 * row + i] = has & ROTATES ? b[at + i] : i === 3 ? 1 : 0;
			return;
		}
		let goal = 0;
		if (legs[leg + TURN] !== 0) {
			sample.time = t.reach;
			const { vx, vy, vz } = sample.of(legs, leg);
			goal = Math.min(Math.max(-manner.bank * legs[leg + TURN] * Math.sqrt(vx * vx + vy * vy + vz * vz), -maxBank), maxBank);
		}
		const gap = b[at + ROLL] === goal ? 0 : (b[at + ROLL] - goal) * Math.exp(Math.min(t.last - t.now, 0) / bankTime);
		b[at + ROLL] = Math.abs(gap) > 1e-12 ? goal + gap : goal;
		if (b[at + ROLL] === 0) {
			copy(b, at, q, 4 * row, 4);
			return;
		}
		trig.angle = b[at + ROLL] / 2;
		trig.sincos();
		const { sin, cos } = trig;
		q[4 * row] = b[at + 3] * sin + b[at] * cos;
		q[4 * row + 1] = b[at + 1] * cos + b[at + 2] * sin;
		q[4 * row + 2] = b[at + 2] * cos - b[at + 1] * sin;
		q[4 * row + 3] = b[at + 3] * cos - b[at] * sin;
	}

	private play(row: number, manner: Manner, t: Timeline): void {
		const { queues } = this;
		const b = this.bodies.data;
		const at = row * BODY;
		if (b[at + FADE] === Infinity || t.skips(manner)) {
			copy(b, at + LATEST, b, at, SHAPE);
			copy(b, at + LATEST, b, at + GOAL, SHAPE);
			b[at + FADE] = t.now;
			b[at + FADE + 1] = 0;
			queues.cut(row);
			return;
		}
		for (let r = queues.first(row); r; r = queues.first(row)) {
			const heard = queues.data[r + HEARD];
			fade.to = manner.mode === "buffer" ? Math.max(heard - t.delay, queues.data[r + OF] - manner.time) : Math.min(heard, t.now);
			if (fade.to > t.now) break;
			close(b, at, manner);
			copy(queues.data, r, b, at + GOAL, SHAPE);
			b[at + FADE + 1] = b[at + FADE] + manner.time;
			queues.shift(row);
		}
		fade.to = t.now;
		close(b, at, manner);
	}
}

/** Brings a body nearer to its goal, up to `fade.to`. */
function close(b: Float64Array, at: number, manner: Manner): void {
	const goal = at + GOAL;
	if (equal(b, at, b, goal, SHAPE)) {
		b[at + FADE] = Math.max(b[at + FADE], fade.to);
		return;
	}
	fade.advance(b, at + FADE, manner);
	const { left } = fade;
	let dot = 0;
	for (let i = 0; i < 4; i++) dot += b[at + i] * b[goal + i];
	const angle = Math.acos(Math.min(Math.abs(dot), 1));
	// Any nearer, the sines lose their precision and a straight line is as good.
	const far = Math.abs(dot) < 1 - 1e-9;
	const ofGoal = far ? Math.sin((1 - left) * angle) : 1 - left;
	const ofDrawn = (far ? Math.sin(left * angle) : left) * (dot < 0 ? -1 : 1);
	for (let i = 0; i < 4; i++) b[at + i] = ofGoal * b[goal + i] + ofDrawn * b[at + i];
	normalise(b, at);
	let gap = 0;
	for (let i = 0; i < SHAPE; i++) {
		if (i >= 4) b[at + i] = b[goal + i] + (b[at + i] - b[goal + i]) * left;
		gap += Math.abs(b[at + i] - b[goal + i]);
	}
	if (!(gap > 1e-6)) copy(b, goal, b, at, SHAPE);
}
