import type { Column, Table } from "../store/table.js";
import { copyBytes, type Writer } from "../wire/bits.js";
import type { Part } from "./parts.js";

/** The value of an editable part as the server has it, which edits apply to. */
export interface Encoding {
	data: Uint8Array;
	/** The bit at which each field ends. */
	ends: number[];
	/** It is a template's, which many rows share. */
	shared: boolean;
}

/** Roughly what an encoding's objects take. */
const overhead = 256;

function weightOf(encoding: Encoding | undefined): number {
	return encoding && !encoding.shared ? overhead + encoding.data.length : 0;
}

/** Keeps the encoding of each editable part of each row. */
export class Encodings {
	/** By the index of the part. One has none until it is used. */
	private readonly columns = new Map<number, Column<(Encoding | undefined)[]>>();

	constructor(private readonly table: Table) {}

	get(row: number, part: Part): Encoding | undefined {
		return this.columns.get(part.index)?.data[row];
	}

	/** Gives a row an encoding, or takes its own away. */
	set(row: number, part: Part, encoding?: Encoding): void {
		let column = this.columns.get(part.index);
		if (!column) {
			column = this.table.objects();
			this.columns.set(part.index, column);
		}
		this.table.memory.spend(weightOf(encoding) - weightOf(column.data[row]));
		column.data[row] = encoding;
	}

	/** Gives a row a copy of some bits. It uses the row's memory again if that fits, so most changes make no object. */
	keep(row: number, part: Part, bits: Writer, ends: number[]): void {
		const { length } = bits;
		let encoding = this.get(row, part);
		if (!encoding || encoding.shared || encoding.data.length < length || encoding.data.length > 2 * length + 16) {
			encoding = { data: new Uint8Array(length + (length >> 3)), ends: [], shared: false };
			this.set(row, part, encoding);
		}
		copyBytes(bits.data, 0, length, encoding.data, 0);
		for (let i = 0; i < part.shapes.length; i++) encoding.ends[i] = ends[i];
	}

	/** Returns a copy of some bits for a template. */
	share(bits: Writer, ends: number[]): Encoding {
		this.table.memory.spend(overhead + bits.length);
		return { data: bits.take(), ends, shared: true };
	}
}
