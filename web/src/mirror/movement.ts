import { ACCEL, ARC, arcs, copy, driven, HEADING, LEG, type Leg, legOf, POS, Sample, SPEED, START, TURN, VEL } from "../leg.js";
import { malformed } from "../net/ended.js";
import { ARRIVED, PARENT } from "../smooth/histories.js";
import type { Smoother } from "../smooth/smoother.js";
import { Lists } from "../store/lists.js";
import type { Rows } from "../store/rows.js";
import type { Column, Table } from "../store/table.js";
import type { Reader } from "../wire/bits.js";
import { correct, follow, STEP, toGame } from "../wire/legs.js";
import {
	BAND_SHIFT,
	FACES,
	MODE_BITS,
	Origin,
	PLACED,
	PLANNED,
	RIDES,
	readNumbers,
	readPlan,
	step,
	withinLimits,
} from "../wire/motion.js";
import type { Band, Welcome } from "../wire/welcome.js";

/** The frame that is being read: its tick, the game's tick then, and the server's real time at which it arrived. */
export interface Moment {
	tick: number;
	gameTick: number;
	at: number;
}

/** An early correction is its frame's tick, and then a step. */
const preview = new Float64Array(1 + STEP);

/** The speed, in position units a second, from which an entity is drawn too far past its death to glide back. */
const fast = 300_000;

// Two legs in the wire's units, and one in the game's.
const leg = new Float64Array(LEG);
const planned = new Float64Array(LEG);
const next = new Float64Array(LEG);
const sample = new Sample();

/** Keeps each entity's motion as the stream has it, and gives the smoother the legs to show. */
export class Movement {
	readonly origin = new Origin();
	private readonly legs: Column<Float64Array>;
	private readonly modes: Column<Uint8Array>;
	/** The keys of the parents whose frames the legs are in, once there is a rider. */
	private parents: Column<Uint32Array> | undefined;
	/** Plans have been shown up to the game's time `shownTo`, and `due` is when another is. */
	private readonly shownTo: Column<Float64Array>;
	private readonly due: Column<Float64Array>;
	private readonly plans: Lists;
	/** Corrections that have overtaken the stream. They are drawn but not kept. */
	private readonly early: Lists;
	private previewed = false;
	private handover = 0;

	constructor(
		private readonly table: Table,
		private readonly rows: Rows,
		private readonly bands: Column<Uint8Array>,
		private readonly smoother: Smoother,
		private readonly welcome: Welcome,
		private readonly moment: Moment,
	) {
		this.legs = table.column(Float64Array, LEG);
		this.modes = table.column(Uint8Array);
		this.shownTo = table.column(Float64Array);
		this.due = table.column(Float64Array, 1, Infinity);
		this.plans = new Lists(table, STEP);
		this.early = new Lists(table, 1 + STEP);
	}

	/** Applies the correction in `step`. */
	correct(row: number): void {
		if (!(this.modes.data[row] & PLACED)) malformed("an entity without a position is corrected");
		if (this.plans.first(row)) this.advance(row);
		withinLimits(correct(this.legs.data, row * LEG, step, 0, this.bandOf(row), (this.modes.data[row] & FACES) !== 0));
		this.forgetEarly(row, this.moment.tick);
		this.show(row, false);
	}

	/** A rider's legs have the finest grids in any band. */
	private bandOf(row: number): Band {
		return this.welcome.bands[this.parentOf(row) ? 0 : this.bands.data[row]];
	}

	parentOf(row: number): number {
		return this.parents ? this.parents.data[row] : 0;
	}

	placed(row: number): boolean {
		return (this.modes.data[row] & PLACED) !== 0;
	}

	private readParent(r: Reader, row: number, head: number): void {
		let parent = -1;
		if (head & RIDES) {
			parent = this.rows.held(r.uint(22));
			if (parent < 0 || parent === row) malformed("an entity rides on what is not another that is held");
			this.parents ??= this.table.column(Uint32Array);
		}
		if (this.parents) this.parents.data[row] = this.smoother.keyOf(parent);
	}

	plan(r: Reader, row: number): void {
		if (this.plans.first(row)) this.advance(row);
		this.readPlans(r, row);
		this.show(row, false);
	}

	/** Reads the rest of a whole motion, after its head and up to its spin. */
	replace(r: Reader, row: number, snap: boolean, head: number): void {
		const { tick, gameTick } = this.moment;
		const was = this.modes.data[row] & PLACED;
		this.showPlans(row, this.moment);
		this.plans.cut(row);
		this.due.data[row] = Infinity;
		const mode = head & MODE_BITS;
		const band = mode >> BAND_SHIFT;
		this.readParent(r, row, head);
		this.bands.data[row] = band;
		if (mode & PLACED) readNumbers(r, head, gameTick, this.bandOf(row), this.origin, this.legs.data, row * LEG);
		this.modes.data[row] = mode;
		if (mode & PLANNED) this.readPlans(r, row);
		this.forgetEarly(row, tick);
		if (mode & PLACED) this.show(row, snap || !was);
		else if (was) this.smoother.unplace(row);
	}

	/** Lets the game read where an entity died, since no frame is drawn before it hears of that. */
	showLastPose(row: number): void {
		const { smoother } = this;
		// It has a parent only if there was no room for its last pose.
		if (!this.placed(row) || this.parentOf(row)) return;
		this.loadStored(row);
		const v = smoother.poses.velocities.data;
		const speed = Math.sqrt(v[3 * row] ** 2 + v[3 * row + 1] ** 2 + v[3 * row + 2] ** 2);
		if (speed * this.welcome.scale > fast && !smoother.delay(row)) smoother.follow(row, true);
		sample.time = this.moment.gameTick / this.welcome.tickRate;
		smoother.poses.setTrue(row, sample.of(smoother.news, 0));
	}

	/** Makes a row's leg as the stream has it the smoother's news, as of now. */
	private loadStored(row: number): void {
		const { news } = this.smoother;
		copy(this.legs.data, row * LEG, leg, 0, LEG);
		toGame(leg, (this.modes.data[row] & FACES) !== 0, this.welcome, news);
		news[ARRIVED] = this.moment.at;
		news[PARENT] = this.parentOf(row);
	}

	/** Has all entities wait where they were at a time, from another on. After a leap, their legs mean nothing until new ones come. */
	freeze(was: number, from: number): void {
		const { news } = this.smoother;
		for (let row = 0; row < this.table.count; row++) {
			if (!this.placed(row) || this.rows.held(this.rows.ids.data[row]) !== row) continue;
			this.loadStored(row);
			if (!(leg[VEL] || leg[VEL + 1] || leg[VEL + 2] || leg[TURN] || driven(leg, 0) || arcs(leg, 0))) continue;
			sample.time = was;
			const { x, y, z, heading } = sample.of(news, 0);
			news.fill(0, 0, LEG).set([from, x, y, z]);
			news[HEADING] = heading;
			this.smoother.follow(row, true);
		}
	}

	/** Returns entities to the legs that hold now, if they have been shown plans that the game has not got to. */
	takeBackPlans(): void {
		const { clock } = this.smoother;
		clock.real = this.moment.at;
		clock.findCertain();
		const { game } = clock;
		for (let row = 0; row < this.table.count; row++) {
			if (this.shownTo.data[row] <= game) continue;
			this.shownTo.data[row] = game;
			if (this.plans.first(row)) this.show(row, false);
		}
	}

	leave(row: number): void {
		this.plans.cut(row);
		this.early.cut(row);
		this.due.data[row] = Infinity;
	}

	private readPlans(r: Reader, row: number): void {
		const { tickRate, bands } = this.welcome;
		if (!(this.modes.data[row] & PLACED) || this.bands.data[row] || this.parentOf(row)) {
			malformed("a rider, or an entity outside band 0, has plans");
		}
		for (let more = true, before = -1; more; more = r.flag()) {
			readPlan(r, this.moment.gameTick, tickRate, bands[0]);
			if (step[START] <= before) malformed("plans are out of order");
			if (before < 0) this.plans.cut(row, this.plans.before(row, step[START]));
			this.plans.add(row, step);
			before = step[START];
		}
		this.followPlans(row);
	}

	/** Brings an entity's motion up to the frame that is about to change it. */
	private advance(row: number): void {
		this.showPlans(row, this.moment);
		this.followPlans(row);
	}

	private followPlans(row: number): void {
		const { plans } = this;
		for (let p = plans.first(row); p && plans.data[p + START] <= this.moment.gameTick; p = plans.first(row)) {
			withinLimits(follow(this.legs.data, row * LEG, plans.data, p, this.welcome.bands[0]));
			plans.shift(row);
		}
	}

	/** Draws the correction in `step`, of a frame that is ahead of its turn. */
	preview(row: number): void {
		const { tick } = this.moment;
		const before = this.early.before(row, tick + 1);
		if (!this.placed(row) || (before && this.early.data[before] === tick)) return;
		this.showPlans(row, this.moment);
		preview[0] = tick;
		preview.set(step, 1);
		this.early.add(row, preview, before);
		this.previewed = true;
		this.show(row, false);
	}

	/** Drops the early corrections that the stream has passed without confirming. */
	expire(): void {
		if (!this.previewed) return;
		this.previewed = false;
		for (let row = 0; row < this.table.count; row++) {
			if (this.forgetEarly(row, this.moment.tick) && this.modes.data[row] & PLACED) this.show(row, false);
			if (this.early.first(row)) this.previewed = true;
		}
	}

	private forgetEarly(row: number, tick: number): boolean {
		const { early } = this;
		const first = early.first(row);
		while (early.first(row) && early.data[early.first(row)] <= tick) early.shift(row);
		return first !== early.first(row);
	}

	/** Moves all entities onto the planned legs that have started by a real time. */
	showAllPlans(until: { at: number }): void {
		const { clock } = this.smoother;
		clock.real = until.at;
		clock.findCertain();
		const { game } = clock;
		const due = this.due.data;
		for (let row = 0; row < this.table.count; row++) if (due[row] <= game) this.showPlans(row, until);
	}

	private showPlans(row: number, until: { at: number }): void {
		const { clock, news } = this.smoother;
		while (this.due.data[row] < Infinity) {
			clock.real = until.at;
			clock.findCertain();
			if (this.due.data[row] > clock.game) return;
			clock.game = this.due.data[row];
			clock.findWhen();
			news[ARRIVED] = Math.min(clock.real, until.at);
			this.compose(row);
			this.smoother.follow(row, false);
		}
	}

	private show(row: number, snap: boolean): void {
		const { clock, news } = this.smoother;
		clock.real = news[ARRIVED] = this.moment.at;
		clock.findCertain();
		this.compose(row);
		this.smoother.follow(row, snap);
	}

	/**
	 * Works out the leg that holds at the clock's `game`, with early corrections and plans applied, and notes
	 * when the next one is due. Given a route, it instead adds that leg and all later ones to it.
	 */
	private compose(row: number, route?: Leg[]): void {
		const { plans, early, welcome } = this;
		const { news } = this.smoother;
		const band = this.bandOf(row);
		news[PARENT] = this.parentOf(row);
		const faces = (this.modes.data[row] & FACES) !== 0;
		const shownTo = this.shownTo.data;
		if (!route) {
			// Frames can be read out of the order in which they arrived, and a plan once shown must stay so.
			shownTo[row] = Math.max(shownTo[row], this.smoother.clock.game);
			this.due.data[row] = Infinity;
		}
		copy(this.legs.data, row * LEG, leg, 0, LEG);
		let e = early.first(row);
		for (let p = plans.first(row); p; p = plans.next(p)) {
			for (; e && early.data[e + 1 + START] < plans.data[p + START]; e = early.next(e))
				correct(leg, 0, early.data, e + 1, band, faces);
			copy(leg, 0, planned, 0, LEG);
			follow(planned, 0, plans.data, p, band);
			if (planned[START] / welcome.tickRate > shownTo[row]) {
				toGame(leg, faces, welcome, news);
				toGame(planned, faces, welcome, next);
				this.findHandover(news, next);
				if (this.handover > shownTo[row]) {
					if (!route) {
						this.due.data[row] = this.handover;
						return;
					}
					route.push(legOf(news, 0, (leg[ACCEL] & 1) !== 0));
				}
			}
			copy(planned, 0, leg, 0, LEG);
		}
		for (; e; e = early.next(e)) correct(leg, 0, early.data, e + 1, band, faces);
		toGame(leg, faces, welcome, news);
		route?.push(legOf(news, 0, (leg[ACCEL] & 1) !== 0));
	}

	/** A plan starts on a tick, but the route that it came from changed legs in the tick before: where the two agree. */
	private findHandover(from: Float64Array, to: Float64Array): void {
		const span = to[START] - from[START];
		const x = from[VEL] + from[ARC] * span - to[VEL];
		const y = from[VEL + 1] + from[ARC + 1] * span - to[VEL + 1];
		const z = from[VEL + 2] + from[ARC + 2] * span - to[VEL + 2];
		let early = 0;
		if (from[TURN] !== to[TURN]) {
			sample.heading = from[HEADING] + from[TURN] * span;
			sample.wrap();
			sample.heading -= to[HEADING];
			sample.wrap();
			early = sample.heading / (from[TURN] - to[TURN]);
		} else if (from[ACCEL] !== to[ACCEL]) {
			early = (from[SPEED] + from[ACCEL] * span - to[SPEED]) / (from[ACCEL] - to[ACCEL]);
		} else if (x !== 0 || y !== 0 || z !== 0) {
			sample.time = to[START];
			sample.of(from, 0);
			early = ((sample.x - to[POS]) * x + (sample.y - to[POS + 1]) * y + (sample.z - to[POS + 2]) * z) / (x * x + y * y + z * z);
		}
		this.handover = to[START] - Math.min(Math.max(early, 0), 1 / this.welcome.tickRate);
	}

	route(row: number): Leg[] {
		const route: Leg[] = [];
		this.compose(row, route);
		return route;
	}
}
