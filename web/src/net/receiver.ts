import type { Reader, Writer } from "../wire/bits.js";
import { malformed } from "./ended.js";
import { ahead, FIRST, LAST, numberMask, segmentSize } from "./sender.js";

const window = 1024;
const maxMessage = 16 << 20;
/** Where nothing is ever repaired, an acknowledgement waits for so many bytes or microseconds. */
const urgentBytes = 4096;
const lazySpan = 200e3;

/** Takes each message once and in order, and before that, as `early`, any that arrives whole ahead of its turn. */
export type Deliver = (data: Uint8Array, from: number, to: number, early: boolean) => void;

/** The server's half of the stream: it puts segments back in order, and messages back together. */
export class Receiver {
	/** The bytes received since the last acknowledgement, the first of them at `waiting`. */
	unacked = 0;
	private waiting = 0;
	private next = 0;
	/** In order of number. */
	private readonly early: { number: number; head: number; data: Uint8Array }[] = [];
	private partial = new Uint8Array();
	private filled = 0;

	constructor(private readonly deliver: Deliver) {}

	/** Reads one segment of a packet. */
	take(r: Reader, at: number): void {
		const head = r.bits(24);
		const size = r.uvarint(segmentSize) || malformed("a segment is empty");
		const from = r.pos >> 3;
		r.skip(8 * size);
		if (!this.unacked) this.waiting = at;
		this.unacked += size;
		const gap = ahead(head, this.next);
		if (gap >= window) malformed("a segment is beyond the window");
		if (gap > 0) this.keep(this.next + gap, head, r.data, from, from + size);
		if (gap !== 0) return;
		this.join(head, r.data, from, from + size);
		for (const { early } = this; early.length && early[0].number === this.next; early.shift()) {
			this.join(early[0].head, early[0].data, 0, early[0].data.length);
		}
	}

	private keep(number: number, head: number, data: Uint8Array, from: number, to: number): void {
		let i = this.early.length;
		while (i > 0 && this.early[i - 1].number >= number) i--;
		if (this.early[i]?.number === number) return;
		this.early.splice(i, 0, { number, head, data: new Uint8Array(data.subarray(from, to)) });
		if (head & FIRST && head & LAST) this.deliver(data, from, to, true);
	}

	private join(head: number, data: Uint8Array, from: number, to: number): void {
		this.next++;
		if (!(head & FIRST) === !this.filled) malformed("a segment is out of place in its message");
		if (head & FIRST && head & LAST) {
			this.deliver(data, from, to, false);
			return;
		}
		const length = this.filled + to - from;
		if (length > maxMessage) malformed("a message is larger than 16 MiB");
		if (length > this.partial.length) {
			const old = this.partial;
			this.partial = new Uint8Array(Math.min(2 * length, maxMessage));
			this.partial.set(old);
		}
		this.partial.set(data.subarray(from, to), this.filled);
		this.filled = head & LAST ? 0 : length;
		if (this.filled) return;
		this.deliver(this.partial, 0, length, false);
		this.partial = new Uint8Array();
	}

	reconnect(): void {
		this.unacked = urgentBytes;
	}

	ackDue(now: number, reliable: boolean): boolean {
		return this.unacked > 0 && (!reliable || this.unacked >= urgentBytes || now - this.waiting >= lazySpan);
	}

	/** Starts a packet, with ranges from early[i] on. It returns where the next packet's must begin, or 0 if none is left out. */
	writeAck(w: Writer, i: number): number {
		const { early } = this;
		w.reset().bits(this.unacked ? 0x10 : 0, 8);
		if (!this.unacked) return 0;
		w.bits(this.next & numberMask, 24);
		for (let end = this.next; i < early.length && w.data[0] < 0x1f; w.data[0]++) {
			const start = early[i].number;
			w.uvarint(start - end);
			for (end = start; early[i]?.number === end; i++) end++;
			w.uvarint(end - start);
		}
		return i === early.length ? 0 : i;
	}
}
