import { malformed } from "../net/ended.js";
import type { Memory } from "../store/memory.js";
import { Reader } from "../wire/bits.js";

const maxParcel = 16 << 20;

/** The bytes of large values, which come in pieces ahead of the entries that they belong to. */
export class Parcel {
	private data = new Uint8Array();
	private length = 0;
	private readonly reader = new Reader();

	constructor(private readonly memory: Memory) {}

	readPiece(r: Reader): void {
		if (r.flag()) {
			this.length = 0;
			this.resize(0);
		}
		const size = r.length(maxParcel - this.length);
		r.expect(8 * size);
		if (this.length + size > this.data.length) this.resize(Math.min(2 * (this.length + size), maxParcel));
		for (let i = 0; i < size; i++) this.data[this.length++] = r.bits(8);
	}

	private resize(capacity: number): void {
		const old = this.data;
		this.memory.spend(capacity - old.length);
		this.data = new Uint8Array(capacity);
		this.data.set(old.subarray(0, this.length));
		// The reader would keep the old bytes alive.
		this.reader.reset(this.data);
	}

	/** Reads the offset of an entry's value, and returns a reader that is at that value. */
	open(r: Reader): Reader {
		const offset = r.uint(8);
		if (offset > this.length) malformed(`an entry begins at byte ${offset} of a parcel of ${this.length}`);
		return this.reader.reset(this.data, offset, this.length);
	}
}
