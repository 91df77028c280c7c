import type { Column } from "../index.js";
import { dataFloats } from "./batch.js";
import type { Rows } from "./rows.js";

/** How many rows a frame at rest checks for changes that nobody announced. */
const patrol = 256;
const width = 12 + dataFloats;

/** Decides whether a frame has to work on the stationary entities. */
export class Rest {
	/** What each stationary row was last seen with. It is made when there first are any. */
	private seen: Column<Float64Array> | undefined = undefined;
	private next = 0;

	constructor(private readonly rows: Rows) {}

	run(): void {
		const { rows } = this;
		const { count } = rows.source;
		rows.awake = rows.due;
		rows.due = false;
		if (!rows.anyStationary) return;
		const changed = !rows.awake && this.changed(this.next, patrol);
		rows.awake ||= changed;
		if (this.next >= count) this.next = 0;
		// What has moved may go on moving.
		if (rows.awake) rows.due = this.changed(0, count) || changed;
	}

	/** Reports whether any of some stationary rows differs from when it was last asked about. */
	private changed(row: number, most: number): boolean {
		const { rows } = this;
		const { source } = rows;
		this.seen ??= rows.column(Float64Array, width);
		const seen = this.seen.data;
		let changes = 0;
		for (; row < source.count && most > 0; row++) {
			if (!rows.rules[source.templates[row]]?.stationary) continue;
			const at = width * row;
			most--;
			changes |=
				take(source.positions, row, 3, seen, at) |
				take(source.scales, row, 3, seen, at + 3) |
				take(source.rotations, row, 4, seen, at + 6) |
				take(source.headings, row, 1, seen, at + 10) |
				take(source.placed, row, 1, seen, at + 11) |
				take(rows.data.data, row, dataFloats, seen, at + 12);
		}
		this.next = row;
		return changes !== 0;
	}
}

/** Copies a row of a column, and returns 1 if that changes anything. */
function take(column: ArrayLike<number>, row: number, count: number, seen: Float64Array, at: number): number {
	let changed = 0;
	for (let i = 0; i < count; i++) {
		if (seen[at + i] !== column[count * row + i]) changed = 1;
		seen[at + i] = column[count * row + i];
	}
	return changed;
}
