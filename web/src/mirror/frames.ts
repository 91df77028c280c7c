import { malformed } from "../net/ended.js";
import { Tempo } from "../net/gametime.js";
import type { Reader } from "../wire/bits.js";

export const NUDGES = 0;
export const CORRECTIONS = 1;
export const PLANS = 2;
export const LEAVES = 3;
export const ORIGINS = 4;
export const TEMPLATES = 5;
export const ENTERS = 6;
export const LEGS = 7;
export const ENTRIES = 8;
export const EVENTS = 9;
export const OVERVIEWS = 10;
export const PIECES = 11;
export const SPINS = 12;

/** Walks through the header and the runs of a frame. The caller reads each record's body. */
export class FrameReader {
	tick = 0;
	/** The one that the frame states, or else the stream's. */
	tempo = new Tempo();
	last = false;
	complete = false;
	run = 0;
	/** A handle, a network id or an index, by the run. */
	subject = 0;
	/** Which code the strengths of a run of nudges have. */
	temper = 0;
	private records = 0;
	private order = 0;

	/** Reads a header, given the tick and the tempo of the last frame applied. */
	open(r: Reader, previous: number, tempo: Tempo): void {
		const head = r.bits(8);
		this.last = (head & 0x10) !== 0;
		this.complete = (head & 0x20) !== 0;
		this.tick = head & 0x40 ? r.uint(16) : previous + ((r.bits(8) - previous) & 255);
		this.tempo = head & 0x80 ? tempo.read(r, this.tick) : tempo;
		this.records = 0;
	}

	/** Moves on to the next record, if there is one. */
	next(r: Reader): boolean {
		if (!this.records) {
			if (r.left < 8) return r.bits(r.left) !== 0 && malformed("a frame's padding is not zero");
			this.readRunHead(r);
		}
		this.records--;
		this.subject += r.rice(this.order) + (this.run === NUDGES ? 1 : 0);
		if (this.subject >= 2 ** 31) malformed("a record's subject is out of range");
		return true;
	}

	private readRunHead(r: Reader): void {
		if (r.flag()) {
			this.run = NUDGES;
			this.temper = r.bits(2);
		} else {
			this.run = r.bits(4);
			if (this.run < CORRECTIONS || this.run > SPINS) malformed(`there is no run ${this.run}`);
		}
		this.records = r.uint(1) + 1;
		this.order = r.uint(2);
		if (this.order > 31) malformed(`a run has the order ${this.order}`);
		this.subject = 0;
	}
}
