import { ACCEL, copy, equal, HEADING, LEG, type Leg, legOf, POS, Sample, SPEED, START, TURN, VEL } from "../leg.js";
import { malformed } from "../net/ended.js";
import { ARRIVED } from "../smooth/histories.js";
import type { Smoother } from "../smooth/smoother.js";
import { Lists } from "../store/lists.js";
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
	readCorrection,
	readNumbers,
	readPlan,
	step,
	withinLimits,
} from "../wire/motion.js";
import type { Welcome } from "../wire/welcome.js";

/** The frame that is being read: its tick, and the server time at which it arrived. */
export interface Moment {
	tick: number;
	at: number;
}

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
	/** Plans have been shown up to the time `shownTo`, and `due` is when another is. */
	private readonly shownTo: Column<Float64Array>;
	private readonly due: Column<Float64Array>;
	private readonly plans: Lists;
	/** Corrections that have overtaken the stream. They are drawn but not kept. */
	private readonly early: Lists;
	private previewed = false;
	private handover = 0;

	constructor(
		private readonly table: Table,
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
		this.early = new Lists(table, STEP);
	}

	correct(r: Reader, row: number): void {
		const { tick } = this.moment;
		readCorrection(r, tick);
		if (!(this.modes.data[row] & PLACED)) malformed("an entity without a position is corrected");
		if (this.plans.first(row)) this.advance(row);
		withinLimits(correct(this.legs.data, row * LEG, step, 0, this.welcome.bands[this.bands.data[row]]));
		this.forgetEarly(row, tick);
		this.show(row, false);
	}

	plan(r: Reader, row: number): void {
		if (this.plans.first(row)) this.advance(row);
		this.readPlans(r, row);
		this.show(row, false);
	}

	/** Reads the rest of a whole motion, after its head. */
	replace(r: Reader, row: number, snap: boolean, head: number): void {
		const { tick } = this.moment;
		const was = this.modes.data[row] & PLACED;
		this.showPlans(row, this.moment);
		this.plans.cut(row);
		this.due.data[row] = Infinity;
		const mode = head & MODE_BITS;
		const band = mode >> BAND_SHIFT;
		if (mode & PLACED) readNumbers(r, head, tick, this.welcome.bands[band], this.origin, this.legs.data, row * LEG);
		this.modes.data[row] = mode;
		this.bands.data[row] = band;
		if (mode & PLANNED) this.readPlans(r, row);
		this.forgetEarly(row, tick);
		if (mode & PLACED) this.show(row, snap || !was);
		else if (was) this.smoother.unplace(row);
	}

	/** Lets the game read where an entity died, since no frame is drawn before it hears of that. */
	showLastPose(row: number): void {
		if (!(this.modes.data[row] & PLACED)) return;
		copy(this.legs.data, row * LEG, leg, 0, LEG);
		toGame(leg, (this.modes.data[row] & FACES) !== 0, this.welcome, next);
		sample.time = this.moment.tick / this.welcome.tickRate;
		this.smoother.poses.setTrue(row, sample.of(next, 0));
	}

	leave(row: number): void {
		this.plans.cut(row);
		this.early.cut(row);
		this.due.data[row] = Infinity;
	}

	private readPlans(r: Reader, row: number): void {
		const { tickRate, bands } = this.welcome;
		if (!(this.modes.data[row] & PLACED) || this.bands.data[row]) malformed("an entity outside band 0 has plans");
		for (let more = true, before = -1; more; more = r.flag()) {
			readPlan(r, this.moment.tick, tickRate, bands[0]);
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
		for (let p = plans.first(row); p && plans.data[p + START] <= this.moment.tick; p = plans.first(row)) {
			withinLimits(follow(this.legs.data, row * LEG, plans.data, p, this.welcome.bands[0]));
			plans.shift(row);
		}
	}

	/** Draws the correction in `step`, of a frame that is ahead of its turn. */
	preview(row: number): void {
		const { early } = this;
		const before = early.before(row, step[START] + 1);
		if (!(this.modes.data[row] & PLACED) || (before && early.data[before + START] === step[START])) return;
		this.showPlans(row, this.moment);
		early.add(row, step, before);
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
		while (early.first(row) && early.data[early.first(row) + START] <= tick) early.shift(row);
		return first !== early.first(row);
	}

	/** Moves all entities onto the planned legs that have started by a time. */
	showAllPlans(until: { at: number }): void {
		const due = this.due.data;
		for (let row = 0; row < this.table.count; row++) if (due[row] <= until.at) this.showPlans(row, until);
	}

	private showPlans(row: number, until: { at: number }): void {
		while (this.due.data[row] <= until.at) {
			this.smoother.news[ARRIVED] = this.due.data[row];
			this.compose(row);
			this.smoother.follow(row, false);
		}
	}

	private show(row: number, snap: boolean): void {
		this.smoother.news[ARRIVED] = this.moment.at;
		this.compose(row);
		this.smoother.follow(row, snap);
	}

	/**
	 * Works out the leg that holds at the time of the smoother's news, with early corrections and plans applied, and notes
	 * when the next one is due. Given a route, it instead adds that leg and all later ones to it.
	 */
	private compose(row: number, route?: Leg[]): void {
		const { plans, early, welcome } = this;
		const { news } = this.smoother;
		const band = welcome.bands[this.bands.data[row]];
		const faces = (this.modes.data[row] & FACES) !== 0;
		const shownTo = this.shownTo.data;
		if (!route) {
			// Frames can be read out of the order in which they arrived, and a plan once shown must stay so.
			shownTo[row] = Math.max(shownTo[row], news[ARRIVED]);
			this.due.data[row] = Infinity;
		}
		copy(this.legs.data, row * LEG, leg, 0, LEG);
		let e = early.first(row);
		for (let p = plans.first(row); p; p = plans.next(p)) {
			for (; e && early.data[e + START] < plans.data[p + START]; e = early.next(e)) correct(leg, 0, early.data, e, band);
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
		for (; e; e = early.next(e)) correct(leg, 0, early.data, e, band);
		toGame(leg, faces, welcome, news);
		route?.push(legOf(news, 0, (leg[ACCEL] & 1) !== 0));
	}

	/** A plan starts on a tick, but the route that it came from changed legs in the tick before: where the two agree. */
	private findHandover(from: Float64Array, to: Float64Array): void {
		const span = to[START] - from[START];
		let early = 0;
		if (from[TURN] !== to[TURN]) {
			sample.heading = from[HEADING] + from[TURN] * span;
			sample.wrap();
			sample.heading -= to[HEADING];
			sample.wrap();
			early = sample.heading / (from[TURN] - to[TURN]);
		} else if (from[ACCEL] !== to[ACCEL]) {
			early = (from[SPEED] + from[ACCEL] * span - to[SPEED]) / (from[ACCEL] - to[ACCEL]);
		} else if (!equal(from, VEL, to, VEL, 3)) {
			const x = from[VEL] - to[VEL];
			const y = from[VEL + 1] - to[VEL + 1];
			const z = from[VEL + 2] - to[VEL + 2];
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
