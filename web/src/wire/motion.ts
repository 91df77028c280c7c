// The records of docs/reference/wire-motion.md, each read into a step.

import { ACCEL, ARC, copy, HEADING, LEG, POS, SPEED, START, TURN, VEL } from "../leg.js";
import { malformed } from "../net/ended.js";
import { normalise, RATE, SINCE, SPIN } from "../rotation.js";
import { bitLength, type Reader } from "./bits.js";
import { HALT, MARK, maxPosition, maxRate, NUDGE, near, PACE, place, REST, STEP, VARYING } from "./legs.js";
import type { Band } from "./welcome.js";

/** The step that was read last. */
export const step = new Float64Array(STEP);

/** The bits of an entity's mode. The band is above them. */
export const PLACED = 1;
export const FACES = 2;
export const PLANNED = 4;
export const BAND_SHIFT = 3;

/** The head of a whole motion is a mode, whether it drives, rides and spins, and above those its shape. */
export const MODE_BITS = 63;
const DRIVES = 64;
export const RIDES = 128;
export const SPINS = 256;
const SHAPE_SHIFT = 9;

const PACE_BITS = 3;
const HEIGHT = 4;
const TURNS = 8;
const ARCS = 16;
const correctionOrders = [3, 4, 6];
const wholeOrders = [4, 7, 10];

export function withinLimits(ok: boolean): void {
	if (!ok) malformed("a leg is out of range");
}

function rate(r: Reader, order: number, max: number): number {
	const value = r.flag() ? r.int(order) : 0;
	withinLimits(Math.abs(value) <= max);
	return value;
}

function turnRate(r: Reader): number {
	return (rate(r, 9, 32768) << 16) >> 16;
}

/** Returns a step's shape as bits. */
function readShape(r: Reader, pace = r.bits(2)): number {
	if (!r.flag()) return pace;
	// An extra that is neither a height nor a turn is an arc.
	return pace | (r.bits(2) << 2 || ARCS | HEIGHT | (r.flag() ? TURNS : 0));
}

/** Starts a step of a shape, with its arc if it has one. */
function startStep(r: Reader, shape: number, tick: number): void {
	for (let i = 0; i < STEP; i++) step[i] = 0;
	step[START] = tick;
	step[PACE] = shape & PACE_BITS;
	if (!(shape & ARCS)) return;
	const unit = 2 ** (r.bits(6) - 51);
	for (let axis = 0; axis < 3; axis++) if (r.flag()) step[ARC + axis] = ((r.bits(19) << 13) >> 13) * unit;
}

function readTurn(r: Reader, shape: number): void {
	if (!(shape & TURNS)) return;
	step[HEADING] = r.bits(12) * 16;
	step[TURN] = turnRate(r);
}

function readAxes(r: Reader, shape: number, band: Band, order: number, heightOrder: number): void {
	const pace = shape & PACE_BITS;
	for (let axis = 0; axis < (shape & HEIGHT ? 3 : 2); axis++) {
		if (pace !== REST) step[VEL + axis] = r.int(wholeOrders[pace]) * band.velocity[pace];
		withinLimits(Math.abs(step[VEL + axis]) <= maxRate);
		step[POS + axis] = r.int(axis === 2 ? heightOrder : order);
	}
}

/** The last correction of a destroyed entity leaves its pace out, since that is always rest. */
export function readCorrection(r: Reader, tick: number, last: boolean): void {
	const shape = readShape(r, last ? REST : r.bits(2));
	startStep(r, shape, tick);
	const pace = shape & PACE_BITS;
	step[MARK] = shape & TURNS;
	readTurn(r, shape);
	for (let axis = 0; axis < (shape & HEIGHT ? 3 : 2); axis++) {
		if (pace !== REST) step[VEL + axis] = r.int(correctionOrders[pace]);
		step[POS + axis] = r.int(pace === REST ? 3 : 2);
	}
}

/** The strengths of nudges in each temper, by rank. */
const rankings = [
	[1, 2, 3, 4, 0, HALT, 5, 6, 7],
	[2, 3, 1, 4, HALT, 0, 5, 6, 7],
	[2, 3, 1, 4, HALT, 5, 0, 6, 7],
	[4, 5, 3, 6, 2, 7, HALT, 1, 0],
];

export function readNudge(r: Reader, tick: number, temper: number): void {
	const direction = r.bits(3);
	const strength = rankings[temper][r.rice(temper >> 1)] ?? malformed("a nudge has an unknown strength");
	startStep(r, strength === HALT ? REST : VARYING, tick);
	step[NUDGE] = 8 * (strength + 1) + direction;
}

/** Reads one plan, up to its flag `more`. */
export function readPlan(r: Reader, tick: number, tickRate: number, band: Band): void {
	const delay = r.flag() ? tickRate : r.uint(2);
	if (delay > tickRate) malformed("a plan is too far ahead");
	const drives = r.flag();
	const shape = readShape(r);
	startStep(r, shape, tick + delay);
	readTurn(r, shape);
	if (drives) {
		step[MARK] = 1;
		step[HEADING] = (r.int(7) * 4) & 0xffff;
		step[TURN] = turnRate(r);
		step[SPEED] = r.int(0);
		withinLimits(Math.abs(step[SPEED]) < 2 ** 31);
		step[ACCEL] = rate(r, 13, maxRate);
	}
	readAxes(r, shape, band, 1, 1);
}

/** The spin that was read last. */
export const spin = new Float64Array(SPIN);

export function readSpin(r: Reader, tick: number, tickRate: number): void {
	const fine = r.flag();
	const largest = r.bits(2);
	const middle = fine ? 2047 : 511;
	const steps = fine ? 1024 : 32;
	let rest = 1;
	for (let i = 0; i < 4; i++) {
		if (i === largest) continue;
		spin[i] = (r.bits(fine ? 12 : 10) - middle) / (Math.SQRT2 * middle);
		rest -= spin[i] * spin[i];
	}
	spin[largest] = Math.sqrt(Math.max(rest, 0));
	normalise(spin, 0);
	spin[SINCE] = tick / tickRate;
	for (let axis = 0; axis < 3; axis++) spin[RATE + axis] = rate(r, fine ? 9 : 5, 1024 * steps) / steps;
}

/** The point that whole motions are relative to. */
export class Origin {
	x = 0;
	y = 0;
	reach = 0;

	read(r: Reader): void {
		this.x = r.int(20);
		this.y = r.int(20);
		this.reach = r.bits(6);
		if (Math.max(Math.abs(this.x), Math.abs(this.y)) > maxPosition) malformed("an origin is out of range");
	}
}

/** What a rider's position is relative to. */
const seatOrigin = new Origin();
seatOrigin.reach = 15;

/** Reads the head of a whole motion, which says what numbers follow. */
export function readHead(r: Reader, bands: Band[]): number {
	const form = r.bits(2);
	if (form === 2) return 0;
	let flags = form === 3 ? r.bits(3) : form;
	// A full form that is neither driven nor planned has more flags.
	if (form === 3 && flags < 2) flags |= r.bits(4) << 1;
	const band = bands.length > 1 ? r.uint(0) : 0;
	withinLimits(band < bands.length);
	const mode = PLACED | (flags & 1 ? FACES : 0) | (flags & 4 ? PLANNED : 0) | (band << BAND_SHIFT);
	return mode | (flags & 2 ? DRIVES : 0) | (flags & 8 ? RIDES : 0) | (flags & 16 ? SPINS : 0) | (readShape(r) << SHAPE_SHIFT);
}

/** Reads a shape, and returns a head with that in place of its own. One that is not placed has none. */
export function withShape(r: Reader, head: number): number {
	const shape = readShape(r);
	return head && (head & ((1 << SHAPE_SHIFT) - 1)) | (shape << SHAPE_SHIFT);
}

/** Reads the numbers of a whole motion that is placed, from after any parent up to its plans, into a leg. */
export function readNumbers(
	r: Reader,
	head: number,
	tick: number,
	band: Band,
	streamOrigin: Origin,
	legs: Float64Array,
	at: number,
): void {
	const drives = (head & DRIVES) !== 0;
	const shape = head >> SHAPE_SHIFT;
	const curved = drives || shape & ARCS;
	const origin = head & RIDES ? seatOrigin : streamOrigin;
	startStep(r, shape, tick);
	if (shape & TURNS) {
		step[TURN] = turnRate(r);
		step[HEADING] = drives || step[TURN] ? r.bits(16) : r.bits(12) * 16;
	}
	if (drives) {
		step[SPEED] = r.uint(18);
		step[ACCEL] = rate(r, 13, maxRate);
	}
	if (curved) step[START] -= r.uint(6);
	withinLimits(step[SPEED] <= maxRate && step[START] >= 0);
	const grid = curved || step[PACE] === REST ? band.resting : band.moving;
	readAxes(r, shape, band, Math.max(0, origin.reach - bitLength(grid)), 6);
	copy(step, 0, legs, at, LEG);
	near[0] = origin.x;
	near[1] = origin.y;
	near[2] = 0;
	withinLimits(place(legs, at, step, 0, grid));
}
