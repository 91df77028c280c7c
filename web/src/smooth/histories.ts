import { copy, LEG, type Sample, START } from "../leg.js";
import type { GameTime } from "../net/gametime.js";
import { Lists } from "../store/lists.js";
import type { Column, Table } from "../store/table.js";
import type { Offsets } from "./offsets.js";
import type { Manner } from "./style.js";
import type { Timeline } from "./timeline.js";

/** An update is a leg, the real time at which it became known, whether it snaps, and the key of the parent whose frame it is in. */
export const ARRIVED = LEG;
export const SNAP = LEG + 1;
export const PARENT = LEG + 2;
/** In a queue, it also has the real time at which its leg starts, and whether its frame is another than the last. */
const OF = LEG + 3;
export const REFRAMES = LEG + 4;
export const UPDATE = LEG + 5;

/** The entities that are drawn in the past: the leg that each is shown on, and the updates still to play. */
export class Histories {
	readonly legs: Column<Float64Array>;
	readonly queues: Lists;
	/** Whose frame each of those legs is in. */
	readonly parents: Column<Uint32Array>;
	/** Whether the row that was drawn last was teleported then. */
	snapped = false;
	/** When each appeared, in real time. Until then it waits at the start of its leg. */
	private readonly from: Column<Float64Array>;

	constructor(
		table: Table,
		private readonly offsets: Offsets,
		private readonly clock: GameTime,
	) {
		this.legs = table.column(Float64Array, LEG);
		this.parents = table.column(Uint32Array);
		this.from = table.column(Float64Array);
		this.queues = new Lists(table, UPDATE);
	}

	add(row: number, update: Float64Array): void {
		this.clock.game = update[START];
		this.clock.findWhen();
		update[OF] = this.clock.real;
		this.queues.add(row, update);
	}

	begin(row: number, legs: Float64Array, parent: number): void {
		this.parents.data[row] = parent;
		this.clock.game = legs[row * LEG + START];
		this.clock.findWhen();
		copy(legs, row * LEG, this.legs.data, row * LEG, LEG);
		this.from.data[row] = this.offsets.drawn(row) ? -Infinity : this.clock.real;
	}

	/** Plays the updates whose time has come, each blended into so as to be reached as it happened. */
	draw(row: number, manner: Manner, t: Timeline, pose: Sample): void {
		const { offsets, queues } = this;
		const { fade } = offsets;
		const legs = this.legs.data;
		const from = this.from.data;
		this.snapped = false;
		for (let u = queues.first(row); u; u = queues.first(row)) {
			const updates = queues.data;
			const anew = updates[u + SNAP] !== 0 || updates[u + REFRAMES] !== 0;
			fade.to = Math.max(updates[u + OF] - (anew ? 0 : manner.time), updates[u + ARRIVED] - t.delay, from[row]);
			if (fade.to > t.now) break;
			if (anew) {
				copy(updates, u, legs, row * LEG, LEG);
				from[row] = updates[u + OF];
				this.parents.data[row] = updates[u + PARENT];
				this.snapped ||= updates[u + SNAP] !== 0;
				offsets.clear(row);
			} else {
				offsets.follow(row, manner, t, legs, row * LEG, updates, u);
			}
			queues.shift(row);
		}
		offsets.resume(row, manner, t, legs, row * LEG);
		fade.to = t.now;
		offsets.advance(row, manner);
		if (t.skips(manner)) {
			fade.left = 0;
			offsets.shrink(row, manner);
		}
		pose.time = t.now < from[row] ? legs[row * LEG + START] : t.reach;
		pose.of(legs, row * LEG);
		if (t.waits || t.now < from[row]) pose.vx = pose.vy = pose.vz = 0;
		offsets.apply(row, manner, t, pose);
	}
}
