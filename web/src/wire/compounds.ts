import type { Fields, Value } from "../game.js";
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

function writeBlob(w: Writer, bytes: Uint8Array, len: number): void {
	if (bytes.length > len) w.flaw ||= ` has ${bytes.length} bytes, above its limit of ${len}`;
	w.uint(Math.min(bytes.length, len), 3).bytes(bytes.subarray(0, len));
}

export function text(len: number): Form {
	return boxed(
		4,
		() => "",
		(r) => decodeText(r.bytes(r.length(len))),
		(w, value) => {
			if (typeof value !== "string") flaw(w, value, "a string");
			writeBlob(w, new TextEncoder().encode(typeof value === "string" ? value : ""), len);
		},
	);
}

export function opaque(len: number): Form {
	return boxed(
		1,
		() => null,
		(r) => (r.flag() ? r.bytes(r.length(len)) : null),
		(w, value) => {
			w.bits(value instanceof Uint8Array ? 1 : 0, 1);
			if (value instanceof Uint8Array) writeBlob(w, value, len);
			else if (value !== null) flaw(w, value, "a Uint8Array or null");
		},
	);
}

/** Writes a part of a value, and names it in a flaw. */
function writePart(w: Writer, form: Form, value: unknown, key: string | number): void {
	const sound = !w.flaw;
	form.write(w, value);
	if (sound && w.flaw) w.flaw = (typeof key === "string" ? `.${key}` : `[${key}]`) + w.flaw;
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
			const n = exact ? len : r.length(len);
			if (n * of.least > r.left) r.skip(n * of.least);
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

export function struct(names: string[], forms: Form[]): Form {
	// Copies of this have each name as a property of their own, so that assigning to __proto__ is like any other.
	const blank: Fields = Object.fromEntries(names.map((name) => [name, null]));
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
				writePart(w, forms[i], fields[names[i]], names[i]);
			}
		},
	};
}
