import type { Memory } from "./memory.js";

export type Numbers = Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

/** `width` items for each row, which move with the rows. `data` is replaced as they grow, so read it anew after each update. */
export interface Column<A> {
	readonly data: A;
	readonly width: number;
}

interface Typed {
	data: Numbers;
	width: number;
	/** What a new row holds, unless that is zeros. */
	initial: readonly number[] | undefined;
}

/** Dense rows in columns. Rows past the count always hold their initial values, so adding one costs nothing. */
export class Table {
	count = 0;
	private capacity = 64;
	private rowBytes = 0;
	private typed: Typed[] = [];
	private boxed: Column<unknown[]>[] = [];

	constructor(readonly memory: Memory) {}

	get columns(): number {
		return this.typed.length + this.boxed.length;
	}

	column<A extends Numbers>(type: new (length: number) => A, width = 1, initial: number | readonly number[] = 0): Column<A> {
		const pattern = typeof initial === "number" ? Array<number>(width).fill(initial) : initial;
		const column = { data: new type(this.capacity * width), width, initial: initial === 0 ? undefined : pattern };
		clear(column, 0, this.capacity);
		this.typed.push(column);
		this.account(width * column.data.BYTES_PER_ELEMENT);
		return column;
	}

	objects<T>(): Column<(T | undefined)[]> {
		const column = { data: Array.from<T | undefined>({ length: this.capacity }), width: 1 };
		this.boxed.push(column);
		this.account(8);
		return column;
	}

	drop(column: Column<unknown>): void {
		for (const all of [this.typed, this.boxed] as Column<Numbers | unknown[]>[][]) {
			const index = (all as unknown[]).indexOf(column);
			if (index < 0) continue;
			const [{ data, width }] = all.splice(index, 1);
			this.account(Array.isArray(data) ? -8 : -width * data.BYTES_PER_ELEMENT);
		}
	}

	/** Ends the session unless there is memory for so many more bytes in each row. */
	afford(rowBytes: number): void {
		this.memory.spend(rowBytes * this.capacity);
		this.memory.spend(-rowBytes * this.capacity);
	}

	private account(rowBytes: number): void {
		this.rowBytes += rowBytes;
		this.memory.used += rowBytes * this.capacity;
	}

	add(): number {
		if (this.count === this.capacity) this.grow();
		return this.count++;
	}

	private grow(): void {
		this.memory.rows = 2 * this.capacity;
		this.memory.spend(this.rowBytes * this.capacity);
		this.capacity *= 2;
		for (const column of this.typed) {
			const old = column.data;
			column.data = new (old.constructor as new (length: number) => Numbers)(2 * old.length);
			column.data.set(old);
			clear(column, this.count, this.capacity);
		}
		for (const { data } of this.boxed) while (data.length < this.capacity) data.push(undefined);
	}

	/** Gives a row's place to the last row. */
	remove(row: number): void {
		const last = --this.count;
		for (let i = 0; i < this.typed.length; i++) {
			const column = this.typed[i];
			const { data, width } = column;
			data.copyWithin(row * width, last * width, (last + 1) * width);
			if (column.initial) data.set(column.initial, last * width);
			else data.fill(0, last * width, (last + 1) * width);
		}
		for (let i = 0; i < this.boxed.length; i++) {
			const { data } = this.boxed[i];
			data[row] = data[last];
			data[last] = undefined;
		}
	}
}

/** Gives new rows their initial values, doubling the part that is done. */
function clear({ data, width, initial }: Typed, from: number, to: number): void {
	if (!initial) return;
	data.set(initial, from * width);
	for (let done = 1; from + done < to; done *= 2) data.copyWithin((from + done) * width, from * width, (from + done) * width);
}
