import { copyBytes, type Reader, type Writer } from "../wire/bits.js";
import { malformed } from "./ended.js";
import type { Conn } from "./transport.js";

export const segmentSize = 1024;
export const numberMask = 2 ** 22 - 1;
export const FIRST = 1 << 22;
export const LAST = 1 << 23;
const window = 128;

/** Returns how far a number on the wire is ahead of a known one. It is negative if behind. */
export function ahead(number: number, of: number): number {
	return ((number - of) << 10) >> 10;
}

/** The present, and when the packet being read arrived, in microseconds. */
export interface Times {
	readonly now: number;
	readonly arrival: number;
}

class Segment {
	/** It may be longer than `size`, from an earlier use. */
	data = new Uint8Array();
	size = 0;
	marks = 0;
	/** When it was last sent. */
	sent = 0;
	/** 0 if not sent on this connection, 1 if sent just once, else 2. */
	tries = 0;
	acked = false;
}

/** The client's half of the stream: it keeps each segment until the server has it. Times are in microseconds. */
export class Sender {
	/** The bytes that are kept. */
	backlog = 0;
	/** When a packet last arrived. */
	heard = 0;
	/** The first `count` are in use, and the others wait for it. */
	private readonly segments: Segment[] = [];
	private count = 0;
	/** The number of the first segment. */
	private base = 0;
	/** How many of the segments have been sent, and how many lie up to the last one acknowledged. */
	private everSent = 0;
	private reached = 0;
	/** The indices of the segments in the packet being built. */
	private readonly picked = new Uint8Array(window);
	private picks = 0;
	private smoothed = 0;
	private deviation = 0;
	private measured = false;
	/** How many times the wait before a first probe has doubled. */
	private backoff = 0;
	/** When a segment was last acknowledged. */
	private progressAt = 0;

	constructor(private readonly times: Times) {}

	/** Whether every segment has been sent on this connection. */
	get flushed(): boolean {
		return !this.count || this.segments[this.count - 1].tries > 0;
	}

	write(message: Writer): void {
		const { data, length } = message;
		this.backlog += length;
		for (let from = 0; from < length; from += segmentSize) {
			const to = Math.min(from + segmentSize, length);
			this.segments[this.count] ??= new Segment();
			const segment = this.segments[this.count++];
			segment.size = to - from;
			if (segment.size > segment.data.length) segment.data = new Uint8Array(segment.size);
			copyBytes(data, from, to, segment.data, 0);
			segment.marks = (from ? 0 : FIRST) | (to === length ? LAST : 0);
			segment.tries = 0;
			segment.acked = false;
		}
	}

	/** Fills a packet with the segments that are due, from an index on, and returns where it stopped. */
	fill(w: Writer, from: number, conn: Conn): number {
		const end = Math.min(this.count, window);
		this.picks = 0;
		for (let i = from; i < end; i++) {
			const { data, size, marks, tries, acked } = this.segments[i];
			if (acked || (tries && (conn.reliable || !this.needsRepair(i)))) continue;
			if (w.length + 5 + size > conn.maxPayload) return i;
			w.bits(((this.base + i) & numberMask) | marks, 24);
			w.uvarint(size).bytes(data, size);
			this.picked[this.picks++] = i;
		}
		return end;
	}

	/** Follows "Sending" in docs/reference/wire.md: a segment that a later one has overtaken is lost, and silence gets two probes. */
	private needsRepair(i: number): boolean {
		const { sent, tries } = this.segments[i];
		const timeout = this.measured ? Math.max(120e3, this.smoothed + 3 * this.deviation + 20e3) : 400e3;
		const waited = this.times.now - sent;
		if (waited < timeout) return false;
		if (i < this.reached && this.heard > sent) return true;
		const newest = i === this.everSent - 1;
		if (i > 0 && !newest) return false;
		// While others keep arriving, this one is only waiting its turn in a queue.
		if (this.times.now - this.progressAt < timeout && (!newest || tries > 1)) return false;
		return waited >= (tries === 1 ? Math.min(timeout * 2 ** this.backoff, 2e6) : Math.min(sent - this.heard, 1e6));
	}

	/** Notes that the packet last filled has gone. */
	markSent(): void {
		for (let pick = 0; pick < this.picks; pick++) {
			const i = this.picked[pick];
			const segment = this.segments[i];
			segment.sent = this.times.now;
			segment.tries = i < this.everSent ? 2 : 1;
			this.everSent = Math.max(this.everSent, i + 1);
		}
	}

	readAck(r: Reader, ranges: number): void {
		const whole = ahead(r.bits(24), this.base);
		let end = whole;
		let newest = this.acknowledge(0, end);
		for (; ranges > 0; ranges--) {
			const missing = r.uvarint(window);
			const received = r.uvarint(window);
			if (!missing || !received) malformed("an acknowledgement has an empty range");
			end += missing + received;
			newest = this.acknowledge(end - received, end) ?? newest;
		}
		if (newest) this.progressAt = this.times.arrival;
		if (newest?.tries === 1) this.measure(newest);
		// There is no telling which copy was answered. If the timeout is too short, no answer ever will tell.
		else if (newest && end > this.reached) this.backoff = Math.min(this.backoff + 1, 4);
		this.reached = Math.max(this.reached, end);
		if (whole > 0) this.forget(whole);
	}

	/** Moves the first segments behind the others, to be used again. */
	private forget(whole: number): void {
		const { segments } = this;
		for (let i = 0; i < whole; i++) this.backlog -= segments[i].size;
		this.count -= whole;
		for (let i = 0; i < this.count; i++) {
			const spare = segments[i];
			segments[i] = segments[i + whole];
			segments[i + whole] = spare;
		}
		if (segments.length > this.count + window) segments.length = this.count + window;
		this.base = (this.base + whole) & numberMask;
		this.everSent -= whole;
		this.reached -= whole;
	}

	/** Marks a range of segments, and returns the latest that was news. */
	private acknowledge(from: number, to: number): Segment | undefined {
		if (to > this.everSent) malformed("the server acknowledges a segment that was not sent");
		let newest: Segment | undefined;
		for (let i = Math.max(from, 0); i < to; i++) {
			if (!this.segments[i].acked) newest = this.segments[i];
			this.segments[i].acked = true;
		}
		return newest;
	}

	private measure({ sent }: Segment): void {
		const sample = Math.min(Math.max(this.times.arrival - sent, 0), 2e6);
		this.deviation = this.measured ? this.deviation + (Math.abs(sample - this.smoothed) - this.deviation) / 4 : sample / 2;
		this.smoothed = this.measured ? this.smoothed + (sample - this.smoothed) / 8 : sample;
		this.measured = true;
		this.backoff = 0;
	}
}
