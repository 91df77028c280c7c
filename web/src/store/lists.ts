import { copy } from "../leg.js";
import type { Column, Table } from "./table.js";

/** A list of records for each row, all in one array. A node is a record's place in `data`, and 0 is none. */
export class Lists {
	/** Adding a record may replace it. */
	data: Float64Array;
	/** The first and the last node of each row. */
	private readonly ends: Column<Int32Array>;
	private free = 0;
	private used: number;

	/** Each record has `size` numbers, after the node that follows it. */
	constructor(
		private readonly table: Table,
		private readonly size: number,
	) {
		this.ends = table.column(Int32Array, 2);
		this.data = new Float64Array(64 * (size + 1));
		this.used = 0;
	}

	first(row: number): number {
		return this.ends.data[2 * row];
	}

	next(node: number): number {
		return this.data[node - 1] | 0;
	}

	/** Adds a copy of a record after a node, or at the start after 0. Without a node, it goes at the end. */
	add(row: number, record: Float64Array, after = this.ends.data[2 * row + 1]): void {
		const node = this.take();
		const ends = this.ends.data;
		const next = after ? this.next(after) : ends[2 * row];
		copy(record, 0, this.data, node, this.size);
		this.data[node - 1] = next;
		if (after) this.data[after - 1] = node;
		else ends[2 * row] = node;
		if (!next) ends[2 * row + 1] = node;
	}

	private take(): number {
		const node = this.free;
		if (node) {
			this.free = this.next(node);
			return node;
		}
		if (this.used === this.data.length) {
			this.table.memory.spend(this.data.byteLength);
			const data = new Float64Array(2 * this.used);
			data.set(this.data);
			this.data = data;
		}
		this.used += this.size + 1;
		return this.used - this.size;
	}

	/** Removes the first record of a row that has one. */
	shift(row: number): void {
		const ends = this.ends.data;
		const node = ends[2 * row];
		ends[2 * row] = this.next(node);
		if (!ends[2 * row]) ends[2 * row + 1] = 0;
		this.data[node - 1] = this.free;
		this.free = node;
	}

	/** Removes the records after a node, or all after 0. */
	cut(row: number, after = 0): void {
		const ends = this.ends.data;
		const first = after ? this.next(after) : ends[2 * row];
		if (!first) return;
		this.data[ends[2 * row + 1] - 1] = this.free;
		this.free = first;
		ends[2 * row + 1] = after;
		if (after) this.data[after - 1] = 0;
		else ends[2 * row] = 0;
	}

	/** Returns the last node of a row that begins with a number below a limit, in a list that is in that order. */
	before(row: number, limit: number): number {
		let found = 0;
		for (let node = this.first(row); node && this.data[node] < limit; node = this.next(node)) found = node;
		return found;
	}
}
