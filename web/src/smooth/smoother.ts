import { copy, equal, HEADING, LEG, POS, Sample, START } from "../leg.js";
import { GameTime } from "../net/gametime.js";
import type { Column, Table } from "../store/table.js";
import { Bodies, ROTATES, SPUN } from "./bodies.js";
import { ARRIVED, Histories, PARENT, REFRAMES, SNAP, UPDATE } from "./histories.js";
import { AT, OFFSET, Offsets } from "./offsets.js";
import { Poses } from "./poses.js";
import { Riders } from "./riders.js";
import { Manner, styles } from "./style.js";
import { Lag, Timeline } from "./timeline.js";

/** The bits of a row's state, above those that say what shape it has: it is drawn in the past; it is led. */
const SHAPES = 7;
const PAST = 8;
const LED = 16;

const pose = new Sample();
const nowhere = new Sample();

/** Turns the true motion of entities, which jumps whenever news arrives, into the motion to draw. See docs/reference/smoothing.md. */
export class Smoother {
	/** The argument of the methods that change an entity's leg: the leg, when it became known, and its parent. */
	readonly news = new Float64Array(UPDATE);
	/** The real time beyond which legs are not trusted. Entities wait there until it moves on. */
	horizon = Infinity;
	fallback = new Manner(styles.extrapolated);
	readonly manners: Column<(Manner | undefined)[]>;
	readonly poses: Poses;
	readonly legs: Column<Float64Array>;
	readonly clock = new GameTime();
	readonly lag = new Lag(this.clock);
	/** Where the values of motion.Rotation are, once there are any. */
	rotations: Column<Float64Array> | undefined;
	private readonly states: Column<Uint8Array>;
	private readonly offsets: Offsets;
	// Most games need none of these, so their columns wait until one does.
	private histories: Histories | undefined;
	private bodies: Bodies | undefined;
	riders: Riders | undefined;
	/** The frame last drawn, and the span from it to the next. */
	readonly present = new Timeline(this.clock);
	private readonly since = new Timeline(this.clock);
	/** The same for the entity that is led. */
	private readonly ahead = new Timeline(this.clock, true);
	private readonly sinceAhead = new Timeline(this.clock, true);
	private frame = 0;
	/** The latest update that the one entity that is led has not taken. */
	private readonly aside = new Float64Array(UPDATE);

	constructor(private readonly table: Table) {
		this.poses = new Poses(table);
		this.manners = table.objects();
		this.legs = table.column(Float64Array, LEG);
		this.states = table.column(Uint8Array);
		this.offsets = new Offsets(table);
	}

	mannerOf(row: number): Manner {
		const manner = this.manners.data[row] ?? this.fallback;
		return this.states.data[row] & LED ? manner.present : manner;
	}

	/** Returns how many seconds in the past a row is drawn. For −1, that is by the default style. */
	delay(row: number): number {
		const manner = row < 0 ? this.fallback : this.mannerOf(row);
		return manner.mode === "buffer" ? this.lag.now + manner.time : 0;
	}

	/** Moves an entity onto the leg in `news`: with `snap` at once, as for a first appearance or a teleport. */
	follow(row: number, snap: boolean): void {
		if (this.leads(row)) {
			copy(this.news, 0, this.aside, 0, LEG);
			this.aside[PARENT] = this.news[PARENT];
			if (snap) this.aside[SNAP] = 1;
		} else {
			this.change(row, snap);
		}
	}

	/**
	 * Is follow for a predicted entity. Until release, other legs are set aside, and it is drawn in the present.
	 * It goes by the clock's steady time, as does the time of its news and that of its release.
	 */
	lead(row: number, snap: boolean): void {
		if (!this.leads(row)) {
			copy(this.legs.data, row * LEG, this.aside, 0, LEG);
			this.aside[PARENT] = this.parentOf(row);
			this.states.data[row] |= LED;
			if (this.states.data[row] & PAST) this.changeTimeline(row, this.mannerOf(row), this.since);
			// So it is where it was, on its new timeline.
			this.legs.data[row * LEG + START] += this.ahead.reach - this.present.reach;
		}
		this.aside[SNAP] = 0;
		this.clock.game = this.news[ARRIVED];
		this.clock.findWhenSteady();
		this.news[ARRIVED] = this.clock.real;
		this.change(row, snap);
	}

	leads(row: number): boolean {
		return (this.states.data[row] & LED) !== 0;
	}

	release(row: number, at: number): void {
		if (!this.leads(row)) return;
		this.news.set(this.aside);
		this.clock.game = at;
		this.clock.findWhenSteady();
		this.news[ARRIVED] = this.clock.real;
		this.states.data[row] &= ~LED;
		this.legs.data[row * LEG + START] -= this.ahead.reach - this.present.reach;
		this.change(row, this.aside[SNAP] !== 0);
	}

	/** Returns the key by which a row is known as a parent. For −1, that is 0. */
	keyOf(row: number): number {
		if (row < 0) return 0;
		this.riders ??= new Riders(this.table, this);
		return this.riders.keyOf(row);
	}

	/** Returns the key of the parent whose frame a row's leg is in, or 0. */
	parentOf(row: number): number {
		return this.riders ? this.riders.parents.data[row] : 0;
	}

	/** Is parentOf for the leg that the row is drawn by. */
	drawnParent(row: number): number {
		return this.histories && this.states.data[row] & PAST ? this.histories.parents.data[row] : this.parentOf(row);
	}

	spins(row: number): boolean {
		return (this.states.data[row] & SPUN) !== 0;
	}

	/** Returns the values of motion.Rotation, if a row has one. */
	trueRotations(row: number): Float64Array | undefined {
		return this.states.data[row] & ROTATES ? this.rotations?.data : undefined;
	}

	private change(row: number, snap: boolean): void {
		const { news, offsets, poses, riders, clock } = this;
		const legs = this.legs.data;
		const past = this.states.data[row] & PAST;
		const since = this.leads(row) ? this.sinceAhead : this.since;
		const inWorld = !news[PARENT] || !poses.placed.data[row];
		const reframes = riders?.setParent(row, news[PARENT], offsets.drawn(row)) === true;
		if (snap) this.bodies?.snap(row);
		if (snap && !past) riders?.snap(row);
		if (snap || reframes) {
			clock.real = Math.min(news[ARRIVED], this.horizon);
			since.findGame();
			pose.time = clock.game;
			poses.placed.data[row] = 1;
			if (inWorld) poses.setTrue(row, pose.of(news, 0));
		} else if (equal(news, 0, legs, row * LEG, LEG)) {
			return;
		}
		if (past) {
			news[SNAP] = snap ? 1 : 0;
			news[REFRAMES] = reframes ? 1 : 0;
			this.histories?.add(row, news);
		} else if (snap || reframes) {
			offsets.fade.to = !snap && offsets.drawn(row) ? since.last : Infinity;
			offsets.clear(row);
			if (snap && inWorld) poses.setDrawn(row, pose);
		} else {
			offsets.fade.to = news[ARRIVED];
			offsets.follow(row, this.mannerOf(row), since, legs, row * LEG, news, 0);
		}
		copy(news, 0, legs, row * LEG, LEG);
	}

	/** Takes a row's position away. It must be called before the row is removed. */
	unplace(row: number): void {
		this.histories?.queues.cut(row);
		this.bodies?.end(row);
		this.riders?.end(row);
		this.states.data[row] &= SHAPES;
		this.poses.placed.data[row] = this.poses.shaped.data[row] = this.poses.rotated.data[row] = 0;
		this.offsets.fade.to = Infinity;
		this.offsets.clear(row);
		this.poses.setTrue(row, nowhere);
		this.poses.setDrawn(row, nowhere);
	}

	/** Notes a row's new rotation or spin, and scale, and as bits which of them it has. */
	reshape(row: number, has: number, reshaping: Float64Array): void {
		this.states.data[row] = (this.states.data[row] & ~SHAPES) | has;
		this.needBodies().hear(row, reshaping);
	}

	needBodies(): Bodies {
		this.bodies ??= new Bodies(this.table, this.poses.rotations, this.poses.scales);
		return this.bodies;
	}

	/** Stops a destroyed entity where it is, if its style lingers, and returns whether it does. */
	retire(row: number, at: number): boolean {
		const manner = this.mannerOf(row);
		if (!manner.linger || !this.poses.placed.data[row]) return false;
		const past = this.states.data[row] & PAST ? this.histories : undefined;
		const legs = (past ?? this).legs.data;
		const leg = row * LEG;
		past?.queues.cut(row);
		if (past) this.riders?.setParent(row, past.parents.data[row], true);
		pose.time = past ? this.lag.past(this.present, manner).reach : this.present.waits ? this.present.reach : at;
		pose.of(legs, leg);
		legs.fill(0, leg, leg + LEG);
		legs[leg + START] = pose.time;
		legs[leg + POS] = pose.x;
		legs[leg + POS + 1] = pose.y;
		legs[leg + POS + 2] = pose.z;
		legs[leg + HEADING] = pose.heading;
		copy(legs, leg, this.legs.data, leg, LEG);
		this.poses.gone.data[row] = at;
		return true;
	}

	/** Moves an entity from the present to the past or back, and keeps it where it was drawn. */
	private changeTimeline(row: number, manner: Manner, present: Timeline): void {
		const { offsets, poses } = this;
		const buffers = manner.mode === "buffer";
		this.histories ??= new Histories(this.table, offsets, this.clock);
		this.histories.queues.cut(row);
		this.states.data[row] ^= PAST;
		this.bodies?.snap(row);
		if (buffers) this.histories.begin(row, this.legs.data, this.parentOf(row));
		const t = buffers ? this.lag.past(present, manner) : present;
		if (!offsets.drawn(row)) return;
		if (this.riders?.slip(row)) {
			// What is drawn is not in the leg's frame, so the ride makes up for the change.
			offsets.fade.to = t.last;
			offsets.clear(row);
		} else {
			offsets.keep(row, manner, t, this.legs.data, poses.positions.data, poses.headings.data);
		}
	}

	/** Writes the poses of a frame. */
	draw(frame: { real: number }): void {
		this.present.advance(frame, this, this.since);
		this.ahead.advance(frame, this, this.sinceAhead);
		this.lag.advance(this.present);
		this.frame++;
		const placed = this.poses.placed.data;
		for (let row = 0; row < this.table.count; row++) if (placed[row]) this.drawRow(row);
		this.riders?.draw();
	}

	private drawRow(row: number): void {
		const { poses } = this;
		const present = this.leads(row) ? this.ahead : this.present;
		const manner = this.mannerOf(row);
		const buffers = manner.mode === "buffer";
		if (buffers === !(this.states.data[row] & PAST)) this.changeTimeline(row, manner, present);
		pose.time = present.reach;
		poses.setTrue(row, pose.of(this.legs.data, row * LEG));
		const past = buffers ? this.histories : undefined;
		const t = past ? this.lag.past(present, manner) : present;
		if (past) past.draw(row, manner, t, pose);
		else this.settle(row, manner, present);
		if (past?.snapped) this.riders?.snap(row);
		poses.setDrawn(row, pose);
		const has = this.states.data[row] & SHAPES;
		if (has || manner.bank > 0 || this.riders?.tilted(row)) {
			this.drawBody(row, manner, past ? t : this.present, (past ?? this).legs.data);
		} else if (poses.shaped.data[row]) {
			poses.shaped.data[row] = poses.rotated.data[row] = 0;
			this.needBodies().end(row);
		}
	}

	private drawBody(row: number, manner: Manner, t: Timeline, legs: Float64Array): void {
		const { poses } = this;
		const has = this.states.data[row] & SHAPES;
		const rotates = (has & (ROTATES | SPUN)) !== 0 || manner.bank > 0 || this.riders?.tilted(row) === true;
		poses.shaped.data[row] = 1;
		poses.rotated.data[row] = rotates ? 1 : 0;
		this.needBodies().draw(row, has, rotates, manner, t, legs, row * LEG);
		const rotations = has & SPUN ? this.trueRotations(row) : undefined;
		pose.time = this.present.reach;
		if (rotations) this.needBodies().writeTrue(row, pose, rotations);
	}

	/** Shrinks the offset of a row in the present, and adds it to the pose. */
	private settle(row: number, manner: Manner, t: Timeline): void {
		const { offsets } = this;
		const { fade } = offsets;
		const o = offsets.column.data;
		const at = row * OFFSET;
		if (t.waits) pose.vx = pose.vy = pose.vz = 0;
		if (t.waited) offsets.resume(row, manner, t, this.legs.data, row * LEG);
		if (o[at] === 0 && o[at + 1] === 0 && o[at + 2] === 0 && o[at + 3] === 0) {
			o[at + AT] = t.now;
			return;
		}
		// Most offsets were last touched by the last frame, and shrink alike.
		const usual = manner.mode !== "blend" && o[at + AT] === t.last;
		if (usual && manner.frame === this.frame) {
			fade.left = manner.usual;
		} else {
			fade.to = t.now;
			fade.advance(o, at + AT, manner);
			if (t.skips(manner)) fade.left = 0;
			if (usual) {
				manner.frame = this.frame;
				manner.usual = fade.left;
			}
		}
		o[at + AT] = t.now;
		offsets.shrink(row, manner);
		offsets.apply(row, manner, t, pose);
	}
}
