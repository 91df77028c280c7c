import { copyBytes, type Reader, type Writer } from "../wire/bits.js";
import { malformed } from "./ended.js";
import { keptBytes } from "./inbox.js";
import { ahead, FIRST, LAST, numberMask, segmentSize, type Times } from "./sender.js";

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
	/** Segments that are ahead of their turn wait in the slot of their number, all of them below `end`. A free slot's size is 0. */
	private readonly heads = new Int32Array(window);
	private readonly sizes = new Int32Array(window);
	private slots: Uint8Array | undefined;
	private end = 0;
	private partial = new Uint8Array();
	private filled = 0;

	constructor(
		private readonly times: Times,
		private readonly deliver: Deliver,
	) {}

	/** Reads one segment of a packet. */
	take(r: Reader): void {
		const head = r.bits(24);
		this.accept(r, head, r.uvarint(segmentSize));
	}

	/** Reads the rest of a lone packet, after its first byte. */
	takeLone(r: Reader, first: number): void {
		const number = first & 0x40 ? this.next + (((first - this.next) << 26) >> 26) : ((first & 0x3f) << 16) | r.bits(16);
		this.accept(r, (number & numberMask) | FIRST | LAST, r.left >> 3);
	}

	private accept(r: Reader, head: number, size: number): void {
		if (!size || size > segmentSize) malformed("a segment is empty or too large");
		const from = r.pos >> 3;
		r.skip(8 * size);
		if (!this.unacked) this.waiting = this.times.arrival;
		this.unacked += size;
		const gap = ahead(head, this.next);
		if (gap >= window) malformed("a segment is beyond the window");
		if (gap > 0) this.keep(this.next + gap, head, r.data, from, from + size);
		if (gap !== 0) return;
		this.join(head, r.data, from, from + size);
		while (this.slots && this.holds(this.next)) {
			const slot = this.next % window;
			const to = slot * segmentSize + this.sizes[slot];
			this.sizes[slot] = 0;
			this.join(this.heads[slot], this.slots, slot * segmentSize, to);
		}
	}

	private holds(number: number): boolean {
		return this.sizes[number % window] > 0;
	}

	private keep(number: number, head: number, data: Uint8Array, from: number, to: number): void {
		if (this.holds(number)) return;
		const slot = number % window;
		// A reliable transport never needs them.
		this.slots ??= new Uint8Array(window * segmentSize);
		copyBytes(data, from, to, this.slots, slot * segmentSize);
		this.heads[slot] = head;
		this.sizes[slot] = to - from;
		this.end = Math.max(this.end, number + 1);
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
		copyBytes(data, from, to, this.partial, this.filled);
		this.filled = head & LAST ? 0 : length;
		if (this.filled) return;
		this.deliver(this.partial, 0, length, false);
		if (length > keptBytes) this.partial = new Uint8Array();
	}

	ackDue(reliable: boolean): boolean {
		return this.unacked > 0 && (!reliable || this.unacked >= urgentBytes || this.times.now - this.waiting >= lazySpan);
	}

	/** Starts a packet, with ranges from a number on. It returns where the next packet's must begin, or 0 if none is left out. */
	writeAck(w: Writer, from: number): number {
		w.reset().bits(this.unacked ? 0x10 : 0, 8);
		if (!this.unacked) return 0;
		w.bits(this.next & numberMask, 24);
		let number = Math.max(from, this.next);
		for (let told = this.next; number < this.end; told = number) {
			if (w.data[0] === 0x1f) return number;
			w.data[0]++;
			while (!this.holds(number)) number++;
			const start = number;
			while (this.holds(number)) number++;
			w.uvarint(start - told).uvarint(number - start);
		}
		return 0;
	}
}
