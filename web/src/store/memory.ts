import { malformed } from "../net/ended.js";

/** Counts what a server has made the client keep, which can be far more than the bytes that it sent. */
export class Memory {
	used = 0;
	/** How many rows there is room for, or is about to be. */
	rows = 0;

	constructor(private readonly maxMemory?: number) {}

	/** The default grows with the rows, so that it lets a million plain entities through but not a few thousand huge ones. */
	get limit(): number {
		return this.maxMemory ?? Math.min(2 ** 27 + 1024 * this.rows, 2 ** 30);
	}

	/** Call it before allocating. A negative number gives bytes back. */
	spend(bytes: number): void {
		if (bytes > 0 && this.used + bytes > this.limit) malformed(`the server needs more than maxMemory, ${this.limit} bytes`);
		this.used += bytes;
	}
}
