import { copy, LEG, Sample, TURN } from "../leg.js";
import { isZero, multiply, normalise, RATE, SPIN, shrinkTurn } from "../rotation.js";
import type { Column, Table } from "../store/table.js";
import { FACING, FRAME, TILT, toWorld, turnOut } from "./frames.js";
import { AT, HELD, OFFSET, Offsets, UNTIL } from "./offsets.js";
import type { Smoother } from "./smoother.js";

/** A ride is the parent's drawn and true poses as they were last seen, and the rider's own as it was last drawn. */
const BASE = 0;
const TRUE_BASE = FRAME;
const DRAWN = 2 * FRAME;
/** Then come its velocity, the angular velocity that it has from its parents, and the turn that is left of a change of frame. */
const VELOCITY = 3 * FRAME;
const SWING = VELOCITY + 3;
const LEAN = SWING + 3;
const RIDE = LEAN + 4;

/** The bits of a row's state: it has a ride; its next frame has a jump to make up for, or to show; a parent tilts it. */
const RIDES = 1;
const SLIPS = 2;
const SNAPS = 4;
const TILTED = 8;

const maxNesting = 32;
const pose = new Float64Array(FRAME);
const other = new Float64Array(4);
const spin = new Float64Array(SPIN);
const level = new Float64Array(FRAME);
const shown = new Sample();

/**
 * A rider's leg, offset and body are in its parent's frame, and are drawn like any other's. Then this puts the result in
 * the world, by the parent's drawn pose. Rows move and ids come back, so a parent is known by a key, where 0 is none.
 */
export class Riders {
	/** By the latest news. In the past, a row may still be drawn on an earlier one. */
	readonly parents: Column<Uint32Array>;
	private readonly drawnOn: Column<Uint32Array>;
	private readonly keys: Column<Uint32Array>;
	private readonly rows = new Map<number, number>();
	private lastKey = 0;
	private readonly rides: Column<Float64Array>;
	private readonly states: Column<Uint8Array>;
	/** They are in the world, and keep an entity in its place as it changes frames. */
	private readonly slips: Offsets;
	/** The frame that has last drawn each row. */
	private readonly stamps: Column<Uint8Array>;

	constructor(
		private readonly table: Table,
		private readonly smoother: Smoother,
	) {
		this.parents = table.column(Uint32Array);
		this.drawnOn = table.column(Uint32Array);
		this.keys = table.column(Uint32Array);
		this.rides = table.column(Float64Array, RIDE);
		this.states = table.column(Uint8Array);
		this.slips = new Offsets(table);
		this.stamps = table.column(Uint8Array);
	}

	keyOf(row: number): number {
		const keys = this.keys.data;
		if (!keys[row]) {
			this.lastKey = (this.lastKey % 2 ** 30) + 1;
			keys[row] = this.lastKey;
			this.rows.set(this.lastKey, row);
		}
		return keys[row];
	}

	/** Returns the row that has a key, or −1. */
	rowOf(key: number): number {
		const row = this.rows.get(key) ?? -1;
		return row >= 0 && this.keys.data[row] === key ? row : -1;
	}

	/** It must be called before a row is removed. */
	free(row: number): void {
		this.rows.delete(this.keys.data[row]);
	}

	end(row: number): void {
		this.parents.data[row] = this.drawnOn.data[row] = this.states.data[row] = 0;
	}

	tilted(row: number): boolean {
		return (this.states.data[row] & TILTED) !== 0;
	}

	/** Has a row's next frame make up for a jump in its leg, if it has a ride, and returns whether it has. */
	slip(row: number): boolean {
		if (this.states.data[row] & RIDES) this.states.data[row] |= SLIPS;
		return (this.states.data[row] & RIDES) !== 0;
	}

	/** Has a row's next frame show its pose as it is. */
	snap(row: number): void {
		if (this.states.data[row] & RIDES) this.states.data[row] |= SNAPS;
	}

	/** Returns whether that is a change. `drawn` says that the row has been. */
	setParent(row: number, parent: number, drawn: boolean): boolean {
		if (this.parents.data[row] === parent) return false;
		const rides = this.rides.data;
		const at = row * RIDE;
		if (!(this.states.data[row] & RIDES)) {
			rides.fill(0, at, at + RIDE);
			this.slips.fade.to = Infinity;
			this.slips.clear(row);
			this.states.data[row] |= drawn ? RIDES : RIDES | SNAPS;
			this.loadDrawn(row, rides, at + DRAWN);
			copy(this.smoother.poses.velocities.data, 3 * row, rides, at + VELOCITY, 3);
		}
		this.parents.data[row] = parent;
		this.updateTrueBase(row);
		return true;
	}

	private loadDrawn(row: number, out: Float64Array, at: number): void {
		const { poses } = this.smoother;
		copy(poses.positions.data, 3 * row, out, at, 3);
		out[at + FACING] = poses.headings.data[row];
		for (let i = 0; i < 4; i++) out[at + TILT + i] = poses.rotated.data[row] ? poses.rotations.data[4 * row + i] : 0;
	}

	private loadTrue(row: number, rotations: Float64Array | undefined, out: Float64Array, at: number): void {
		const { poses } = this.smoother;
		copy(poses.truePositions.data, 3 * row, out, at, 3);
		out[at + FACING] = poses.trueHeadings.data[row];
		for (let i = 0; i < 4; i++) out[at + TILT + i] = rotations ? rotations[4 * row + i] : 0;
		if (rotations) normalise(out, at + TILT);
	}

	/** It leaves the last that was seen of a parent that has gone. */
	private updateTrueBase(row: number): void {
		const parent = this.rowOf(this.parents.data[row]);
		if (parent < 0 || !this.smoother.poses.placed.data[parent]) return;
		this.loadTrue(parent, this.smoother.trueRotations(parent), this.rides.data, row * RIDE + TRUE_BASE);
	}

	draw(): void {
		const { count } = this.table;
		const keys = this.keys.data;
		const stamps = this.stamps.data;
		for (let row = 0; row < count; row++) {
			if (keys[row]) this.rows.set(keys[row], row);
			stamps[row] = 0;
		}
		for (let row = 0; row < count; row++) this.drawRow(row, 0);
	}

	/** Puts a rider in the world, after its parents. While news is on its way, they can form a cycle, which the stamp ends. */
	private drawRow(row: number, depth: number): void {
		if (row < 0 || !(this.states.data[row] & RIDES) || this.stamps.data[row]) return;
		this.stamps.data[row] = 1;
		const parent = this.parents.data[row];
		const on = this.smoother.drawnParent(row);
		if (depth < maxNesting) {
			this.drawRow(this.rowOf(parent), depth + 1);
			this.drawRow(this.rowOf(on), depth + 1);
		}
		if (parent) this.placeTrue(row);
		this.placeDrawn(row, on);
		const settled = isZero(this.slips.column.data, row * OFFSET) && isZero(this.rides.data, row * RIDE + LEAN);
		if (!parent && !on && settled) this.end(row);
	}

	private placeTrue(row: number): void {
		const { smoother } = this;
		const rotations = smoother.spins(row) ? smoother.trueRotations(row) : undefined;
		this.loadTrue(row, rotations, pose, 0);
		this.updateTrueBase(row);
		toWorld(this.rides.data, row * RIDE + TRUE_BASE, pose);
		copy(pose, 0, smoother.poses.truePositions.data, 3 * row, 3);
		smoother.poses.trueHeadings.data[row] = pose[FACING];
		if (rotations) copy(pose, TILT, rotations, 4 * row, 4);
	}

	private placeDrawn(row: number, on: number): void {
		const { poses, present } = this.smoother;
		const rides = this.rides.data;
		const at = row * RIDE;
		const velocities = poses.velocities.data;
		this.loadDrawn(row, pose, 0);
		if (on !== this.drawnOn.data[row]) this.states.data[row] |= SLIPS;
		if (on) this.carry(row, on);
		this.shrinkSlip(row);
		shown.x = pose[0];
		shown.y = pose[1];
		shown.z = pose[2];
		shown.heading = pose[FACING];
		shown.vx = velocities[3 * row];
		shown.vy = velocities[3 * row + 1];
		shown.vz = velocities[3 * row + 2];
		this.slips.apply(row, this.smoother.mannerOf(row), present, shown);
		poses.setDrawn(row, shown);
		const leans = !isZero(rides, at + LEAN);
		if (leans) {
			normalise(pose, TILT);
			multiply(rides, at + LEAN, pose, TILT, pose, TILT);
		}
		const tilted = leans || (on !== 0 && !isZero(rides, at + BASE + TILT));
		this.states.data[row] = tilted ? RIDES | TILTED : RIDES;
		if (tilted) poses.rotated.data[row] = poses.shaped.data[row] = 1;
		if (poses.rotated.data[row]) copy(pose, TILT, poses.rotations.data, 4 * row, 4);
		this.loadDrawn(row, rides, at + DRAWN);
		copy(velocities, 3 * row, rides, at + VELOCITY, 3);
		this.drawnOn.data[row] = on;
	}

	/** Turns `pose`, and the row's velocity, from a parent's frame into the world's. */
	private carry(row: number, on: number): void {
		const { poses } = this.smoother;
		const rides = this.rides.data;
		const at = row * RIDE;
		const velocities = poses.velocities.data;
		const parent = this.rowOf(on);
		const there = parent >= 0 && poses.placed.data[parent] !== 0;
		if (there) this.loadDrawn(parent, rides, at + BASE);
		else if (on !== this.drawnOn.data[row]) copy(rides, at + TRUE_BASE, rides, at + BASE, FRAME);
		toWorld(rides, at + BASE, pose);
		turnOut(rides, at + BASE, velocities, 3 * row);
		this.findSwing(at, there ? parent : -1);
		for (let i = 0; there && i < 3; i++) {
			const j = (i + 1) % 3;
			const k = (i + 2) % 3;
			const swung =
				rides[at + SWING + j] * (pose[k] - rides[at + BASE + k]) - rides[at + SWING + k] * (pose[j] - rides[at + BASE + j]);
			velocities[3 * row + i] += velocities[3 * parent + i] + swung;
		}
	}

	/** Gives a ride the angular velocity of its parent, or −1. It takes any parents of that to be upright. */
	private findSwing(at: number, parent: number): void {
		const { smoother } = this;
		const rides = this.rides.data;
		for (let i = 0; i < 3; i++) rides[at + SWING + i] = 0;
		if (parent < 0 || smoother.present.waits) return;
		if (smoother.spins(parent)) {
			smoother.needBodies().recall(parent, spin);
			level[FACING] = rides[at + BASE + FACING];
			turnOut(level, 0, spin, RATE);
			copy(spin, RATE, rides, at + SWING, 3);
		}
		rides[at + SWING + 2] += smoother.legs.data[parent * LEG + TURN];
		for (let i = 0; i < 3 && this.drawnOn.data[parent]; i++) rides[at + SWING + i] += rides[parent * RIDE + SWING + i];
	}

	/** Takes up any jump to `pose`, and shrinks what is left of such jumps. */
	private shrinkSlip(row: number): void {
		const { present: t } = this.smoother;
		const manner = this.smoother.mannerOf(row);
		const { fade } = this.slips;
		const rides = this.rides.data;
		const at = row * RIDE;
		const o = this.slips.column.data;
		const slip = row * OFFSET;
		if (this.states.data[row] & SLIPS) {
			for (let i = 0; i < 3; i++)
				o[slip + i] = rides[at + DRAWN + i] + rides[at + VELOCITY + i] * (t.reach - t.reached) - pose[i];
			shown.heading = rides[at + DRAWN + FACING] - pose[FACING];
			shown.wrap();
			o[slip + 3] = shown.heading;
			o.fill(0, slip + HELD, slip + OFFSET);
			o[slip + AT] = t.last;
			o[slip + UNTIL] = t.last + manner.time;
			copy(pose, TILT, other, 0, 4);
			normalise(other, 0);
			normalise(rides, at + DRAWN + TILT);
			multiply(rides, at + DRAWN + TILT, other, 0, rides, at + LEAN, -1);
		}
		fade.to = t.now;
		fade.advance(o, slip + AT, manner);
		const far = manner.maxJump > 0 && o[slip] ** 2 + o[slip + 1] ** 2 + o[slip + 2] ** 2 > manner.maxJump ** 2;
		if (this.states.data[row] & SNAPS || t.skips(manner) || far) fade.left = 0;
		this.slips.shrink(row, manner);
		shrinkTurn(rides, at + LEAN, fade);
	}
}
