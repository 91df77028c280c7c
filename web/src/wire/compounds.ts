import type { Fields, MapKey, Value } from "../game.js";
import { malformed } from "../net/ended.js";
import type { Reader, Writer } from "./bits.js";
import { type Form, flaw } from "./scalars.js";

/** The most numbers that a field may have in a column. */
export const maxWidth = 16;

/** What Form.build makes a zero value of. */
export const zeros = new Float64Array(maxWidth);

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function decodeText(bytes: Uint8Array): string {
	try {
		return utf8.decode(bytes);
	} catch {
		return malformed("text is not UTF-8");
	}
}

function boxed(least: number, zero: () => Value, read: Form["read"], write: Form["write"]): Form {
	return { width: 0, least, load() {}, build: zero, read, write };
}

/** Notes a flaw if there are too many bytes, and returns whether they fit. */
function fits(w: Writer, bytes: Uint8Array, len: number): boolean {
	if (bytes.length > len) w.flaw ||= ` has ${bytes.length} bytes, above its limit of ${len}`;
	return bytes.length <= len;
}

export function text(len: number): Form {
	return boxed(
		4,
		() => "",
		(r) => decodeText(r.bytes(r.length(len))),
		(w, value) => {
			if (typeof value !== "string") flaw(w, value, "a string");
			const bytes = new TextEncoder().encode(typeof value === "string" ? value : "");
			let end = fits(w, bytes, len) ? bytes.length : len;
			// It is cut between characters.
			while ((bytes[end] & 0xc0) === 0x80) end--;
			w.uint(end, 3).bytes(bytes, end);
		},
	);
}

export function opaque(len: number): Form {
	return boxed(
		1,
		() => null,
		(r) => (r.flag() ? r.bytes(r.length(len)) : null),
		(w, value) => {
			// A part of an own encoding would not decode, so one that is too long is left out.
			const sound = value instanceof Uint8Array && fits(w, value, len);
			w.bits(sound ? 1 : 0, 1);
			if (sound) w.uint(value.length, 3).bytes(value);
			else if (value !== null) flaw(w, value, "a Uint8Array or null");
		},
	);
}

/** Writes a part of a value, and names it in a flaw. */
function writePart(w: Writer, form: Form, value: unknown, key: MapKey, named = false): void {
	const sound = !w.flaw;
	form.write(w, value);
	if (sound && w.flaw) w.flaw = (named ? `.${key}` : `[${key}]`) + w.flaw;
}

/** Returns how many items of a collection follow, each of at least so many bits. An array is `exact`. */
export function readCount(r: Reader, len: number, exact: boolean, itemBits: number): number {
	const n = exact ? len : r.length(len);
	r.expect(n * itemBits);
	return n;
}

/** An array if `exact`, and otherwise a list. */
export function list(of: Form, len: number, exact: boolean): Form {
	const width = exact && !of.rounded && len * of.width <= maxWidth ? len * of.width : 0;
	return {
		width,
		least: exact ? len * of.least : 4,
		load(r, out, at) {
			for (let i = 0; i < len; i++) of.load(r, out, at + i * of.width);
		},
		build(n, at) {
			if (width) return Array.from({ length: len }, (_, i) => of.build(n, at + i * of.width));
			// One zero serves for all items, or nested arrays could make millions of them.
			return exact ? Array<Value>(len).fill(of.build(zeros, 0)) : [];
		},
		read(r, into) {
			const n = readCount(r, len, exact, of.least);
			r.weigh(64 + 32 * n);
			const items = Array.isArray(into) && into.length === n ? into : [];
			for (let i = 0; i < n; i++) items[i] = of.read(r, items[i]);
			return items;
		},
		write(w, value) {
			const given = Array.isArray(value) || ArrayBuffer.isView(value);
			const items = given ? (value as ArrayLike<unknown>) : [];
			const n = exact ? len : Math.min(items.length, len);
			if (!given) flaw(w, value, "an array");
			if (items.length !== n) w.flaw ||= ` has ${items.length} items, but must have ${exact ? "" : "at most "}${len}`;
			if (!exact) w.uint(n, 3);
			for (let i = 0; i < n; i++) writePart(w, of, items[i], i);
		},
	};
}

/** Roughly what an item of a Map takes, beside its key and its value. */
export const entryWeight = 96;

/** Strings go by their UTF-8, in which the characters that take a surrogate pair come last. */
export function compareKeys(a: MapKey, b: MapKey): number {
	if (typeof a !== "string" || typeof b !== "string") return a < b ? -1 : a > b ? 1 : 0;
	let i = 0;
	while (i < a.length && a[i] === b[i]) i++;
	return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** Returns a map's items in the order in which they are sent. */
export function sortedEntries(items: Map<MapKey, unknown>): [MapKey, unknown][] {
	return [...items].sort((a, b) => compareKeys(a[0], b[0]));
}

export function map(key: Form, value: Form, len: number): Form {
	const read = (r: Reader) => {
		const n = readCount(r, len, false, key.least + value.least);
		r.weigh(entryWeight * (n + 2));
		const items = new Map<MapKey, Value>();
		for (let i = 0; i < n; i++) items.set(key.read(r) as MapKey, value.read(r));
		return items;
	};
	const write = (w: Writer, given: unknown) => {
		if (!(given instanceof Map)) flaw(w, given, "a Map");
		const entries = given instanceof Map ? sortedEntries(given) : [];
		if (entries.length > len) w.flaw ||= ` has ${entries.length} items, but must have at most ${len}`;
		w.uint(Math.min(entries.length, len), 3);
		for (const entry of entries.slice(0, len)) {
			const sound = !w.flaw;
			key.write(w, entry[0]);
			if (sound && w.flaw) w.flaw = ` has a key that${w.flaw}`;
			writePart(w, value, entry[1], entry[0]);
		}
	};
	return boxed(4, () => new Map(), read, write);
}

/** Copies of the result have each name as a property of their own, so that assigning to __proto__ is like any other. */
export function blankOf(names: string[]): Fields {
	return Object.fromEntries(names.map((name) => [name, null]));
}

export function struct(names: string[], forms: Form[]): Form {
	const blank = blankOf(names);
	const sum = forms.reduce((n, form) => n + (form.width && !form.rounded ? form.width : Infinity), 0);
	const width = sum <= maxWidth ? sum : 0;
	return {
		width,
		least: forms.reduce((n, form) => n + form.least, 0),
		load(r, out, at) {
			for (let i = 0; i < forms.length; at += forms[i++].width) forms[i].load(r, out, at);
		},
		build(n, at) {
			const value = { ...blank };
			for (let i = 0; i < forms.length; at += forms[i++].width) {
				value[names[i]] = width ? forms[i].build(n, at) : forms[i].build(zeros, 0);
			}
			return value;
		},
		read(r: Reader, into) {
			r.weigh(64 + 32 * forms.length);
			const value = into && typeof into === "object" ? (into as Fields) : { ...blank };
			for (let i = 0; i < forms.length; i++) value[names[i]] = forms[i].read(r, value[names[i]]);
			return value;
		},
		write(w, value) {
			if (Object(value) !== value) flaw(w, value, "an object");
			const fields = Object(value);
			for (let i = 0; i < forms.length; i++) {
				writePart(w, forms[i], fields[names[i]], names[i], true);
			}
		},
	};
}
