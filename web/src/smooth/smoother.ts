import { copy, equal, HEADING, LEG, POS, Sample, START } from "../leg.js";
import type { Column, Table } from "../store/table.js";
import { Bodies } from "./bodies.js";
import { ARRIVED, Histories, SNAP, UPDATE } from "./histories.js";
import { AT, OFFSET, Offsets } from "./offsets.js";
import { Poses } from "./poses.js";
import { Manner, styles } from "./style.js";
import { Lag, Timeline } from "./timeline.js";

/** The bits of a row's state, above those that say what shape it has: it is drawn in the past; it is led. */
const SHAPES = 3;
const PAST = 4;
const LED = 8;

const pose = new Sample();
const nowhere = new Sample();

/** Turns the true motion of entities, which jumps whenever news arrives, into the motion to draw. See docs/smoothing.md. */
export class Smoother {
	/** The argument of the methods that change an entity's leg: the leg, and when it became known. */
	readonly news = new Float64Array(UPDATE);
	/** The time beyond which legs are not trusted. Entities wait there until it moves on. */
	horizon = Infinity;
	fallback = new Manner(styles.extrapolated);
	readonly manners: Column<(Manner | undefined)[]>;
	readonly poses: Poses;
	readonly legs: Column<Float64Array>;
	readonly lag = new Lag();
	private readonly states: Column<Uint8Array>;
	private readonly offsets: Offsets;
	// Most games need neither of these, so their columns wait until one does.
	private histories: Histories | undefined;
	private bodies: Bodies | undefined;
	/** The frame last drawn, and the span from it to the next. */
	private readonly present = new Timeline();
	private readonly since = new Timeline();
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
			if (snap) this.aside[SNAP] = 1;
		} else {
			this.change(row, snap);
		}
	}

	/** Is follow for a predicted entity. Until release, other legs are set aside, and it is drawn in the present. */
	lead(row: number, snap: boolean): void {
		if (!this.leads(row)) {
			copy(this.legs.data, row * LEG, this.aside, 0, LEG);
			this.states.data[row] |= LED;
			if (this.states.data[row] & PAST) this.changeTimeline(row, this.mannerOf(row), this.since);
		}
		this.aside[SNAP] = 0;
		this.change(row, snap);
	}

	leads(row: number): boolean {
		return (this.states.data[row] & LED) !== 0;
	}

	release(row: number, at: number): void {
		if (!this.leads(row)) return;
		this.news.set(this.aside);
		this.news[ARRIVED] = at;
		this.change(row, this.aside[SNAP] !== 0);
		this.states.data[row] &= ~LED;
	}

	private change(row: number, snap: boolean): void {
		const { news, offsets, poses } = this;
		const legs = this.legs.data;
		const past = this.states.data[row] & PAST;
		if (snap) {
			this.bodies?.snap(row);
			pose.time = Math.min(news[ARRIVED], this.horizon);
			poses.placed.data[row] = 1;
			poses.setTrue(row, pose.of(news, 0));
		} else if (equal(news, 0, legs, row * LEG, LEG)) {
			return;
		}
		if (past) {
			news[SNAP] = snap ? 1 : 0;
			this.histories?.queues.add(row, news);
		} else if (snap) {
			offsets.fade.to = Infinity;
			offsets.clear(row);
			poses.setDrawn(row, pose);
		} else {
			offsets.fade.to = news[ARRIVED];
			offsets.follow(row, this.mannerOf(row), this.since, legs, row * LEG, news, 0);
		}
		copy(news, 0, legs, row * LEG, LEG);
	}

	/** Takes a row's position away. It must be called before the row is removed. */
	unplace(row: number): void {
		this.histories?.queues.cut(row);
		this.bodies?.end(row);
		this.states.data[row] &= SHAPES;
		this.poses.placed.data[row] = this.poses.shaped.data[row] = 0;
		this.poses.setTrue(row, nowhere);
		this.poses.setDrawn(row, nowhere);
	}

	/** Notes a row's new rotation and scale, and as bits which of them it has. */
	reshape(row: number, has: number, reshaping: Float64Array): void {
		this.states.data[row] = (this.states.data[row] & ~SHAPES) | has;
		this.needBodies().hear(row, reshaping);
	}

	private needBodies(): Bodies {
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
		pose.time = past ? this.lag.past(this.present, manner).reach : Math.min(at, this.horizon);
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
		this.histories ??= new Histories(this.table, offsets);
		this.histories.queues.cut(row);
		this.states.data[row] ^= PAST;
		this.bodies?.snap(row);
		if (buffers) this.histories.begin(row, this.legs.data);
		const t = buffers ? this.lag.past(present, manner) : present;
		if (offsets.drawn(row)) offsets.keep(row, manner, t, this.legs.data, poses.positions.data, poses.headings.data);
	}

	/** Writes the poses of a frame. */
	draw(frame: { time: number }): void {
		const now = frame.time;
		const { present: t, since } = this;
		t.last = t.now;
		t.reached = t.reach;
		since.last = t.now = now;
		since.reached = t.reach = Math.min(now, this.horizon);
		this.lag.advance(t);
		this.frame++;
		const placed = this.poses.placed.data;
		for (let row = 0; row < this.table.count; row++) if (placed[row]) this.drawRow(row);
	}

	private drawRow(row: number): void {
		const { present, poses } = this;
		const manner = this.mannerOf(row);
		const buffers = manner.mode === "buffer";
		if (buffers === !(this.states.data[row] & PAST)) this.changeTimeline(row, manner, present);
		pose.time = present.reach;
		poses.setTrue(row, pose.of(this.legs.data, row * LEG));
		const past = buffers ? this.histories : undefined;
		const t = past ? this.lag.past(present, manner) : present;
		if (past) past.draw(row, manner, t, pose);
		else this.settle(row, manner);
		poses.setDrawn(row, pose);
		const has = this.states.data[row] & SHAPES;
		if (has || manner.bank > 0) {
			poses.shaped.data[row] = 1;
			this.needBodies().draw(row, has, manner, t, (past ?? this).legs.data, row * LEG);
		} else if (poses.shaped.data[row]) {
			poses.shaped.data[row] = 0;
			this.bodies?.end(row);
		}
	}

	/** Shrinks the offset of a row in the present, and adds it to the pose. */
	private settle(row: number, manner: Manner): void {
		const { present: t, offsets } = this;
		const { fade } = offsets;
		const o = offsets.column.data;
		const at = row * OFFSET;
		if (t.reach !== t.now) pose.vx = pose.vy = pose.vz = 0;
		if (t.reached < t.last) offsets.resume(row, manner, t, this.legs.data, row * LEG);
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
		offsets.shrink(row);
		offsets.apply(row, manner, pose);
	}
}
