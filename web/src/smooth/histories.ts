import { copy, LEG, type Sample, START } from "../leg.js";
import { Lists } from "../store/lists.js";
import type { Column, Table } from "../store/table.js";
import type { Offsets } from "./offsets.js";
import type { Manner } from "./style.js";
import type { Timeline } from "./timeline.js";

/** An update is a leg, the time at which it became known, and whether it snaps. */
export const ARRIVED = LEG;
export const SNAP = LEG + 1;
export const UPDATE = LEG + 2;

/** The entities that are drawn in the past: the leg that each is shown on, and the updates still to play. */
export class Histories {
	readonly legs: Column<Float64Array>;
	readonly queues: Lists;
	/** When each appeared. Until then it waits there. */
	private readonly from: Column<Float64Array>;

	constructor(
		table: Table,
		private readonly offsets: Offsets,
	) {
		this.legs = table.column(Float64Array, LEG);
		this.from = table.column(Float64Array);
		this.queues = new Lists(table, UPDATE);
	}

	begin(row: number, legs: Float64Array): void {
		copy(legs, row * LEG, this.legs.data, row * LEG, LEG);
		this.from.data[row] = this.offsets.drawn(row) ? -Infinity : legs[row * LEG + START];
	}

	/** Plays the updates whose time has come, each blended into so as to be reached as it happened. */
	draw(row: number, manner: Manner, t: Timeline, pose: Sample): void {
		const { offsets, queues } = this;
		const { fade } = offsets;
		const legs = this.legs.data;
		const from = this.from.data;
		for (let u = queues.first(row); u; u = queues.first(row)) {
			const updates = queues.data;
			const snap = updates[u + SNAP] !== 0;
			fade.to = Math.max(updates[u + START] - (snap ? 0 : manner.time), updates[u + ARRIVED] - t.delay, from[row]);
			if (fade.to > t.now) break;
			if (snap) {
				copy(updates, u, legs, row * LEG, LEG);
				from[row] = updates[u + START];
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
			offsets.shrink(row);
		}
		pose.time = Math.max(t.reach, from[row]);
		pose.of(legs, row * LEG);
		if (t.reach !== t.now || t.now < from[row]) pose.vx = pose.vy = pose.vz = 0;
		offsets.apply(row, manner, pose);
	}
}
