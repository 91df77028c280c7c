import type { Reader, Writer } from "../wire/bits.js";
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

interface Segment {
	data: Uint8Array;
	marks: number;
	/** When it was first sent, and last. */
	written: number;
	sent: number;
	/** 0 if not sent on this connection, 1 if sent just once, else 2. */
	tries: number;
	acked: boolean;
}

/** The client's half of the stream: it keeps each segment until the server has it. Times are in microseconds. */
export class Sender {
	/** The bytes that are kept. */
	backlog = 0;
	/** When a packet last arrived. */
	heard = 0;
	private readonly segments: Segment[] = [];
	/** The number of the first segment. */
	private base = 0;
	/** How many of the segments have been sent, and how many lie up to the last one acknowledged. */
	private everSent = 0;
	private reached = 0;
	/** The indices of the segments in the packet being built. */
	private readonly picked: number[] = [];
	private smoothed = 0;
	private deviation = 0;
	private measuredAt = -Infinity;

	write(message: Writer): void {
		const { data, length } = message;
		this.backlog += length;
		for (let from = 0; from < length; from += segmentSize) {
			const to = Math.min(from + segmentSize, length);
			const marks = (from ? 0 : FIRST) | (to === length ? LAST : 0);
			this.segments.push({ data: data.slice(from, to), marks, written: 0, sent: 0, tries: 0, acked: false });
		}
	}

	reconnect(): void {
		for (let i = 0; i < this.everSent; i++) this.segments[i].tries = 0;
	}

	/** Fills a packet with the segments that are due, from an index on, and returns where it stopped. */
	fill(w: Writer, from: number, conn: Conn, now: number): number {
		const timeout = this.measuredAt < 0 ? 400e3 : Math.max(120e3, this.smoothed + 3 * this.deviation + 20e3);
		const end = Math.min(this.segments.length, window);
		if (this.picked.length) this.picked.length = 0;
		for (let i = from; i < end; i++) {
			const { data, marks, sent, tries, acked } = this.segments[i];
			// A silent server gets only the oldest again, until it answers.
			const overdue = !conn.reliable && now - sent >= timeout && (i === 0 || this.heard > sent);
			if (acked || (tries && !overdue)) continue;
			if (w.length + 5 + data.length > conn.maxPayload) return i;
			w.bits(((this.base + i) & numberMask) | marks, 24);
			w.uvarint(data.length).bytes(data);
			this.picked.push(i);
		}
		return end;
	}

	/** Notes that the packet last filled has gone. */
	markSent(now: number): void {
		for (const i of this.picked) {
			const segment = this.segments[i];
			segment.sent = now;
			segment.tries = i < this.everSent ? 2 : 1;
			if (i < this.everSent) continue;
			this.everSent = i + 1;
			segment.written = now;
		}
	}

	readAck(r: Reader, ranges: number, at: number): void {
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
		// A repair that fills a gap says nothing of the round trip: the first copy really was lost.
		if (newest && (newest.tries === 1 || end > this.reached)) this.measure(newest, at);
		this.reached = Math.max(this.reached, end);
		if (whole <= 0) return;
		for (const { data } of this.segments.splice(0, whole)) this.backlog -= data.length;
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

	private measure({ tries, sent, written }: Segment, at: number): void {
		// There is no telling which copy was answered. But if that is all there has been for a while, the timeout is too short.
		if (tries === 0 || (tries === 2 && at - this.measuredAt < 1e6)) return;
		const sample = Math.min(Math.max(at - (tries === 1 ? sent : written), 0), 2e6);
		if (this.measuredAt < 0) {
			this.smoothed = sample;
			this.deviation = sample / 2;
		}
		this.deviation += (Math.abs(sample - this.smoothed) - this.deviation) / 8;
		this.smoothed += (sample - this.smoothed) / 8;
		this.measuredAt = at;
	}
}
