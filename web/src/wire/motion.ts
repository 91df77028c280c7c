// The records of docs/wire-motion.md, each read into a step.

import { ACCEL, copy, HEADING, LEG, POS, SPEED, START, TURN, VEL } from "../leg.js";
import { malformed } from "../net/ended.js";
import { bitLength, type Reader } from "./bits.js";
import { MARK, maxPosition, maxRate, near, PACE, place, REST, STEP } from "./legs.js";
import type { Band } from "./welcome.js";

/** The step that was read last. */
export const step = new Float64Array(STEP);

/** The bits of an entity's mode. The band is above them. */
export const PLACED = 1;
export const FACES = 2;
export const PLANNED = 4;
export const BAND_SHIFT = 3;

/** The head of a whole motion is a mode, whether it drives, and above those its shape. */
export const MODE_BITS = 63;
const DRIVES = 64;
const SHAPE_SHIFT = 7;

const PACE_BITS = 3;
const HEIGHT = 4;
const TURNS = 8;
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
function readShape(r: Reader): number {
	const head = r.bits(3);
	return (head & PACE_BITS) | (head & 4 ? r.bits(2) << 2 : 0);
}

function startStep(shape: number, tick: number): void {
	for (let i = 0; i < STEP; i++) step[i] = 0;
	step[START] = tick;
	step[PACE] = shape & PACE_BITS;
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

export function readCorrection(r: Reader, tick: number): void {
	const shape = readShape(r);
	startStep(shape, tick);
	const pace = shape & PACE_BITS;
	step[MARK] = shape & TURNS;
	readTurn(r, shape);
	for (let axis = 0; axis < (shape & HEIGHT ? 3 : 2); axis++) {
		if (pace !== REST) step[VEL + axis] = r.int(correctionOrders[pace]);
		step[POS + axis] = r.int(pace === REST ? 3 : 2);
	}
}

/** Reads one plan, up to its flag `more`. */
export function readPlan(r: Reader, tick: number, tickRate: number, band: Band): void {
	const delay = r.flag() ? tickRate : r.uint(2);
	if (delay > tickRate) malformed("a plan is too far ahead");
	const drives = r.flag();
	const shape = readShape(r);
	startStep(shape, tick + delay);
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

/** Reads the head of a whole motion, which says what numbers follow. */
export function readHead(r: Reader, bands: Band[]): number {
	const form = r.bits(2);
	if (form === 2) return 0;
	const flags = form === 3 ? r.bits(3) : form;
	const band = bands.length > 1 ? r.uint(0) : 0;
	withinLimits(band < bands.length);
	const mode = PLACED | (flags & 1 ? FACES : 0) | (flags & 4 ? PLANNED : 0) | (band << BAND_SHIFT);
	return mode | (flags & 2 ? DRIVES : 0) | (readShape(r) << SHAPE_SHIFT);
}

/** Reads the numbers of a whole motion that is placed, up to its plans, into a leg. */
export function readNumbers(
	r: Reader,
	head: number,
	tick: number,
	band: Band,
	origin: Origin,
	legs: Float64Array,
	at: number,
): void {
	const drives = (head & DRIVES) !== 0;
	const shape = head >> SHAPE_SHIFT;
	startStep(shape, tick);
	if (shape & TURNS) {
		step[TURN] = turnRate(r);
		step[HEADING] = drives || step[TURN] ? r.bits(16) : r.bits(12) * 16;
	}
	if (drives) {
		step[SPEED] = r.uint(18);
		step[ACCEL] = rate(r, 13, maxRate);
		step[START] -= r.uint(6);
		withinLimits(step[SPEED] <= maxRate && step[START] >= 0);
	}
	const grid = drives || step[PACE] === REST ? band.resting : band.moving;
	readAxes(r, shape, band, Math.max(0, origin.reach - bitLength(grid)), 6);
	copy(step, 0, legs, at, LEG);
	near[0] = origin.x;
	near[1] = origin.y;
	near[2] = 0;
	withinLimits(place(legs, at, step, 0, grid));
}
