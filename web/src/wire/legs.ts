// The integer arithmetic of docs/reference/wire-motion.md. Its limits keep every number exact in a double.

import { ACCEL, ARC, arcs, copy, driven, HEADING, LEG, POS, SPEED, START, Sweep, TURN, VEL } from "../leg.js";
import type { Band, Welcome } from "./welcome.js";

/**
 * A step is a correction or a plan. It is laid out as a leg whose position is the shift, then its pace and a mark:
 * that a correction turns, or that a plan is driven. A correction's velocity, and a plan's speed, are changes.
 * A nudge has neither shift nor velocity, but its direction plus eight times one more than its strength.
 */
export const PACE = LEG;
export const MARK = LEG + 1;
export const NUDGE = LEG + 2;
export const STEP = LEG + 3;

export const VARYING = 1;
export const REST = 3;
export const maxPosition = 2 ** 47;
export const maxRate = 2 ** 30;
const anglesPerRadian = 10430.378350470453;

/** The strength that stops a leg, and the changes of velocity of all. */
export const HALT = 8;
const nudgeSteps = [0, 4, 9, 18, 33, 55, 90, 145, 0];
/** By direction. Those of Y are those of X, a quarter turn before. */
const signs = [1, 1, 0, -1, -1, -1, 0, 1];

const sweep = new Sweep();

/** The point that place starts from. */
export const near = new Float64Array(3);

function divide(a: number, b: number): number {
	return Math.floor((a + Math.floor(b / 2)) / b);
}

/** The same as %, which is slow on doubles. */
function rem(a: number, b: number): number {
	return a - Math.trunc(a / b) * b;
}

/** Sets near to where a leg is when a step starts, gives it its speed and velocity then, and returns its heading. */
function reach(legs: Float64Array, at: number, steps: Float64Array, step: number): number {
	const age = steps[step + START] - legs[at + START];
	for (let axis = 0; axis < 3; axis++) near[axis] = legs[at + POS + axis] + legs[at + VEL + axis] * age;
	if (driven(legs, at)) {
		sweep.span = age;
		sweep.heading = legs[at + HEADING] / anglesPerRadian;
		sweep.turn = legs[at + TURN] / anglesPerRadian;
		sweep.speed = legs[at + SPEED] / 256;
		sweep.accel = legs[at + ACCEL] / 256;
		sweep.run();
		near[0] += Math.floor(Math.min(Math.max(sweep.x, -(2 ** 49)), 2 ** 49) + 0.5);
		near[1] += Math.floor(Math.min(Math.max(sweep.y, -(2 ** 49)), 2 ** 49) + 0.5);
	}
	for (let axis = 0; axis < 3 && arcs(legs, at); axis++) {
		const gain = legs[at + ARC + axis] * age;
		near[axis] += Math.floor(Math.min(Math.max((gain * age) / 2, -(2 ** 49)), 2 ** 49) + 0.5);
		legs[at + VEL + axis] += Math.floor(Math.min(Math.max(gain, -(2 ** 49)), 2 ** 49) + 0.5);
	}
	legs[at + SPEED] = Math.min(Math.max(legs[at + SPEED] + legs[at + ACCEL] * age, 0), 2 * maxRate);
	legs[at + START] = steps[step + START];
	return (legs[at + HEADING] + Math.imul(legs[at + TURN], age)) & 0xffff;
}

/** Starts a leg, which has its tick and velocity, a step's shift from near. It returns whether that is within the limits. */
export function place(legs: Float64Array, at: number, steps: Float64Array, step: number, grid: number): boolean {
	const tick = rem(legs[at + START], grid);
	let ok = true;
	for (let axis = 0; axis < 3; axis++) {
		const phase = rem(rem(legs[at + VEL + axis], grid) * tick, grid);
		const base = (divide(near[axis] - phase, grid) + steps[step + POS + axis]) * grid;
		legs[at + POS + axis] = base + phase;
		ok &&= Math.abs(base) <= maxPosition;
	}
	return ok;
}

/** Whether a leg's velocity gives a direction to face, which lasts. */
function advances(legs: Float64Array, at: number): boolean {
	return (
		(legs[at + VEL] !== 0 || legs[at + VEL + 1] !== 0) && !driven(legs, at) && legs[at + ARC] === 0 && legs[at + ARC + 1] === 0
	);
}

/** Moves near, and the velocity of a leg, which is on the steps of the nudge's pace. */
function push(legs: Float64Array, at: number, nudge: number, band: Band): void {
	const unit = band.velocity[VARYING];
	let steps = nudgeSteps[(nudge >> 3) - 1];
	let length = 10 * band.resting + Math.floor((steps * unit) / 4);
	if (nudge & 1) {
		steps = (steps * 181 + 128) >> 8;
		length = Math.floor((length * 181 + 128) / 256);
	}
	for (let axis = 0; axis < 2; axis++) {
		const sign = signs[(nudge - 2 * axis) & 7];
		near[axis] += sign * length;
		legs[at + VEL + axis] += sign * steps * unit;
	}
}

/** Applies a correction to a leg, and returns whether the result is within the limits. */
export function correct(legs: Float64Array, at: number, steps: Float64Array, step: number, band: Band, faces: boolean): boolean {
	const pace = steps[step + PACE] | 0;
	const wasDriven = driven(legs, at);
	const faced = faces && advances(legs, at);
	const x = legs[at + VEL];
	const y = legs[at + VEL + 1];
	const heading = reach(legs, at, steps, step);
	let ok = legs[at + SPEED] <= maxRate;
	const unit = pace === REST ? 0 : band.velocity[pace];
	for (let i = VEL; i < VEL + 3; i++) legs[at + i] = unit && (divide(legs[at + i], unit) + steps[step + i]) * unit;
	if (steps[step + NUDGE]) push(legs, at, steps[step + NUDGE] | 0, band);
	for (let i = VEL; i < VEL + 3; i++) ok &&= Math.abs(legs[at + i]) <= maxRate;
	copy(steps, step + ARC, legs, at + ARC, 3);
	if (steps[step + MARK]) {
		legs[at + HEADING] = steps[step + HEADING];
		legs[at + TURN] = steps[step + TURN];
	} else if (faced && !advances(legs, at)) {
		legs[at + HEADING] = (Math.round((Math.atan2(y, x) * anglesPerRadian) / 16) * 16) & 0xffff;
		legs[at + TURN] = 0;
	} else {
		legs[at + HEADING] = wasDriven ? heading : (heading + 8) & 0xfff0;
	}
	return place(legs, at, steps, step, pace === REST ? band.resting : band.moving) && ok;
}

/** Turns a leg into the one that a plan describes, and returns whether that is within the limits. */
export function follow(legs: Float64Array, at: number, steps: Float64Array, step: number, band: Band): boolean {
	const drives = steps[step + MARK] !== 0;
	const wasDriven = driven(legs, at);
	const heading = reach(legs, at, steps, step);
	const unit = 256 * band.velocity[2];
	const speed = drives ? (divide(legs[at + SPEED], unit) + steps[step + SPEED]) * unit : 0;
	for (let i = VEL; i < LEG; i++) legs[at + i] = steps[step + i];
	legs[at + SPEED] = speed;
	if (drives && wasDriven) legs[at + HEADING] = (steps[step + HEADING] + ((heading + 2) & 0xfffc)) & 0xffff;
	const grid = drives || arcs(steps, step) || steps[step + PACE] === REST ? band.resting : band.moving;
	return place(legs, at, steps, step, grid) && speed >= 0 && speed <= maxRate;
}

/** Converts a leg to the game's units. */
export function toGame(leg: Float64Array, faces: boolean, { tickRate, scale }: Welcome, out: Float64Array): void {
	out[START] = leg[START] / tickRate;
	for (let axis = 0; axis < 3; axis++) {
		out[POS + axis] = leg[POS + axis] / scale;
		// Adding zero turns −0, which has an angle of its own, into 0.
		out[VEL + axis] = leg[VEL + axis] * (tickRate / scale) + 0;
		out[ARC + axis] = leg[ARC + axis] * ((tickRate * tickRate) / scale);
	}
	out[SPEED] = ((leg[SPEED] / 256) * tickRate) / scale;
	out[ACCEL] = ((leg[ACCEL] / 256) * tickRate * tickRate) / scale;
	if (faces && advances(leg, 0)) {
		out[HEADING] = Math.atan2(out[VEL + 1], out[VEL]);
		out[TURN] = 0;
	} else {
		out[HEADING] = (((leg[HEADING] << 16) >> 16) / 32768) * Math.PI;
		out[TURN] = (leg[TURN] * tickRate) / anglesPerRadian;
	}
}
