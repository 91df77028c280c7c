import { copyBytes, type Reader } from "../wire/bits.js";

/** A buffer of this size is worth keeping for the next message. */
export const keptBytes = 1 << 16;

/** The messages that have been acknowledged, and wait for the next update. */
export class Inbox {
	/** Of the message last opened: whether it is ahead of its turn, when its packet arrived, and the latest arrival by then. */
	early = false;
	arrival = 0;
	latest = 0;
	private data = new Uint8Array(keptBytes);
	private view = new DataView(this.data.buffer);
	private from = 0;
	private to = 0;

	/** Whether so much waits that it cannot wait for a frame. */
	get full(): boolean {
		return this.to > 4 << 20;
	}

	add(data: Uint8Array, from: number, to: number, early: boolean, times: { arrival: number; latest: number }): void {
		const at = this.to + 20;
		if (at + to - from > this.data.length) this.resize(2 * (at + to - from));
		this.view.setInt32(this.to, early ? from - to : to - from);
		this.view.setFloat64(this.to + 4, times.arrival);
		this.view.setFloat64(this.to + 12, times.latest);
		copyBytes(data, from, to, this.data, at);
		this.to = at + to - from;
	}

	/** Points a reader at the next message, if there is one. */
	open(r: Reader): boolean {
		if (this.from === this.to) {
			this.clear();
			return false;
		}
		const size = this.view.getInt32(this.from);
		this.early = size < 0;
		this.arrival = this.view.getFloat64(this.from + 4);
		this.latest = this.view.getFloat64(this.from + 12);
		r.reset(this.data, this.from + 20, this.from + 20 + Math.abs(size));
		this.from = r.end >> 3;
		return true;
	}

	clear(): void {
		this.from = this.to = 0;
		if (this.data.length > 16 * keptBytes) this.resize(keptBytes);
	}

	private resize(length: number): void {
		const old = this.data.subarray(0, this.to);
		this.data = new Uint8Array(length);
		this.data.set(old);
		this.view = new DataView(this.data.buffer);
	}
}
