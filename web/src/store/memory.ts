import { malformed } from "../net/ended.js";

/** Counts what a server has made the client keep, which can be far more than the bytes that it sent. */
export class Memory {
	used = 0;

	constructor(readonly limit: number) {}

	/** Call it before allocating. A negative number gives bytes back. */
	spend(bytes: number): void {
		if (bytes > 0 && this.used + bytes > this.limit) malformed(`the server needs more than maxMemory, ${this.limit} bytes`);
		this.used += bytes;
	}
}
