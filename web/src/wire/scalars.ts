import type { Value } from "../game.js";
import { wrap } from "../leg.js";
import { malformed } from "../net/ended.js";
import { bitLength, type Reader, type Writer } from "./bits.js";

/** One encoding of docs/reference/wire-values.md. */
export interface Form {
	/** How many numbers stand for a value in a column, or 0 if it does not fit one. */
	width: number;
	/** The numbers may be rounded, so the value has to be kept beside them. */
	rounded?: boolean;
	/** The fewest bits that a value takes. */
	least: number;
	/** Reads a value as its numbers. */
	load(r: Reader, out: Float64Array, at: number): void;
	/** Makes a value of its numbers. Zeros give the zero value, whatever the width. */
	build(numbers: Float64Array, at: number): Value;
	/** Reads a value, reusing the objects of `into` if it can. */
	read(r: Reader, into?: Value): Value;
	/** Writes the nearest value that the form allows, and notes a flaw if that takes more than rounding. */
	write(w: Writer, value: unknown): void;
}

const scratch = new Float64Array(4);

export function flaw(w: Writer, value: unknown, expected: string): void {
	const shown = typeof value === "string" ? JSON.stringify(value.slice(0, 64)) : Object(value) === value ? "an object" : value;
	w.flaw ||= ` is ${String(shown)}, but must be ${expected}`;
}

function numeric(
	least: number,
	load: Form["load"],
	write: Form["write"],
	build: Form["build"] = (n, at) => n[at],
	width = 1,
): Form {
	const read = (r: Reader) => {
		load(r, scratch, 0);
		return build(scratch, 0);
	};
	return { width, least, load, build, read, write };
}

function outside(): never {
	return malformed("a value is outside its declared range");
}

function upto(r: Reader, bits: number, max: number): number {
	const code = r.bits(bits);
	return code > max ? outside() : code;
}

function clamp(w: Writer, value: unknown, min: number, max: number): number {
	if (typeof value === "number" && value >= min && value <= max) return value;
	flaw(w, value, max > 1e38 ? "a finite number" : `a number from ${min} to ${max}`);
	return Math.min(Math.max((typeof value === "number" && value) || 0, min), max);
}

/** Rounds halves away from zero. */
export function round(v: number): number {
	return Math.sign(v) * Math.round(Math.abs(v));
}

/** Returns an integer as a number if that holds it exactly. */
export function narrowed(value: bigint): number | bigint {
	return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export const bool = numeric(
	1,
	(r, out, at) => {
		out[at] = r.bits(1);
	},
	(w, value) => {
		if (typeof value !== "boolean") flaw(w, value, "true or false");
		w.bits(value ? 1 : 0, 1);
	},
	(n, at) => n[at] !== 0,
);

/** An int or, with an order, a varint or an entity. */
export function integer(min: bigint, max: bigint, order?: number): Form {
	const bits = (max - min).toString(2).length;
	const low = Number(min);
	const high = Number(max);
	const zigzag = order !== undefined && min < 0;
	const small = Math.abs(low) <= 2 ** 52;
	const read = (r: Reader): number | bigint => {
		const from = r.pos;
		const n = order === undefined ? bits : r.zeros(order) + order;
		if (n < 51 && small) {
			r.pos = from;
			const value = order === undefined ? low + r.bits(n) : zigzag ? r.int(order) : low + r.uint(order);
			return value < low || value > high ? outside() : value;
		}
		const code = r.bigBits(n) + (order === undefined ? 0n : (1n << BigInt(n)) - (1n << BigInt(order)));
		const value = zigzag ? (code >> 1n) ^ -(code & 1n) : min + code;
		r.weigh(32);
		return value < min || value > max ? outside() : narrowed(value);
	};
	const write = (w: Writer, given: unknown) => {
		let value = typeof given === "bigint" ? given : BigInt(Number.isFinite(given) ? Math.trunc(given as number) : 0);
		if (value < min || value > max || (typeof given !== "bigint" && !Number.isInteger(given))) {
			flaw(w, given, `a whole number from ${min} to ${max}`);
			value = value < min ? min : value > max ? max : value;
		}
		if (order === undefined) w.bigBits(value - min, bits);
		else w.uint(zigzag ? (value < 0 ? -2n * value - 1n : 2n * value) : value - min, order);
	};
	const load: Form["load"] = (r, out, at) => {
		out[at] = Number(read(r));
	};
	return { ...numeric(order === undefined ? bits : order + 1, load, write), read, rounded: Math.max(-low, high) >= 2 ** 53 };
}

export function enumeration(names: string[]): Form {
	const bits = bitLength(names.length - 1) || 1;
	return numeric(
		bits,
		(r, out, at) => {
			out[at] = upto(r, bits, names.length - 1);
		},
		(w, value) => {
			const index = names.indexOf(value as string);
			if (index < 0) flaw(w, value, `one of ${names.join("|")}`);
			w.bits(Math.max(index, 0), bits);
		},
		(n, at) => names[n[at]],
	);
}

export function float(bits: number): Form {
	const max = bits === 32 ? 3.4028234663852886e38 : Number.MAX_VALUE;
	return numeric(
		bits,
		(r, out, at) => {
			r.float(bits, out, at);
			if (!Number.isFinite(out[at])) outside();
		},
		(w, value) => w.float(clamp(w, value, -max, max), bits),
	);
}

export function fixed(min: number, max: number, step: number, scale: number, single: boolean): Form {
	const origin = min < 0 && max >= 0 ? Math.floor(min / step) * step : min;
	const last = Math.ceil((max - origin) / step);
	const bits = bitLength(last);
	const point = (code: number) => {
		const value = Math.min(Math.max(origin + code * step, min), max) / scale;
		return single ? Math.fround(value) : value;
	};
	const low = point(0);
	const high = point(last);
	return numeric(
		bits,
		(r, out, at) => {
			out[at] = point(upto(r, bits, last));
		},
		(w, given) => {
			const value = clamp(w, single && typeof given === "number" ? Math.fround(given) : given, low, high);
			// The ends may be less than a step from their neighbours.
			if (value <= low || value < (low + point(1)) / 2) w.bits(0, bits);
			else if (value >= high || value > (high + point(last - 1)) / 2) w.bits(last, bits);
			else w.bits(Math.trunc((value - origin / scale) * (scale / step) + 0.5), bits);
		},
	);
}

export function angle(bits: number): Form {
	const count = 2 ** bits;
	const spacing = (2 * Math.PI) / count;
	return numeric(
		bits,
		(r, out, at) => {
			const code = r.bits(bits);
			out[at] = (code > count / 2 ? code - count : code) * spacing;
		},
		(w, value) => {
			if (!Number.isFinite(value)) flaw(w, value, "a finite number");
			w.bits(Number.isFinite(value) ? round(wrap((value as number) % (2 * Math.PI)) / spacing) & (count - 1) : 0, bits);
		},
	);
}

export function quat(bits: number): Form {
	const unit = 2 ** (bits - 1) - 1;
	const load: Form["load"] = (r, out, at) => {
		const largest = r.bits(2);
		let sum = 0;
		for (let i = 0; i < 4; i++) {
			const part = i === largest ? unit : upto(r, bits, 2 * unit) - unit;
			if (i > largest && Math.abs(part) === unit) outside();
			out[at + i] = part;
			sum += part * part;
		}
		const flip = out[at + 3] < 0;
		for (let i = at; i < at + 4; i++) {
			const size = Math.sqrt((out[i] * out[i]) / sum);
			out[i] = size > 0 && out[i] < 0 !== flip ? -size : size;
		}
	};
	const write = (w: Writer, value: unknown) => {
		const { X, Y, Z, W } = Object(value);
		const given: number[] = [X, Y, Z, W];
		const valid = given.every(Number.isFinite);
		if (!valid) flaw(w, value, "a rotation with a finite X, Y, Z and W");
		const most = valid ? Math.max(...given.map(Math.abs)) : 0;
		const parts = most ? given.map((part) => round((part / most) * unit)) : [0, 0, 0, unit];
		const largest = parts.map(Math.abs).lastIndexOf(unit);
		w.bits(largest, 2);
		for (let i = 0; i < 4; i++) if (i !== largest) w.bits(parts[i] * Math.sign(parts[largest]) + unit, bits);
	};
	return numeric(2 + 3 * bits, load, write, (n, at) => ({ X: n[at], Y: n[at + 1], Z: n[at + 2], W: n[at + 3] }), 4);
}
