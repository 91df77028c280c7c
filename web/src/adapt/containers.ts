// Forms with the server's bits and the page's values, for shapes that have parts. They write only values that the
// page's own form has passed.

import type { Fields, MapKey, Value } from "../game.js";
import { type Reader, Writer } from "../wire/bits.js";
import { blankOf, entryWeight, readCount, sortedEntries } from "../wire/compounds.js";
import type { Form } from "../wire/scalars.js";
import { type Shape, skip, skipMany } from "../wire/shape.js";
import type { Clamps } from "./clamps.js";
import { defaulted, defaultWriter } from "./defaults.js";

/** One of a page's fields. */
export interface Field {
	own: Shape;
	/** Its place among the server's fields, or −1. Then its form reads no bits, and gives its default. */
	place: number;
	form: Form;
}

export function adaptedStruct(own: Shape, sent: Shape, fields: Field[]): Form {
	const blank = blankOf(fields.map((field) => field.own.name));
	let width = 0;
	const held = fields.map(({ own: { name }, place, form }) => {
		width += form.width;
		return { name, place, form, offset: width - form.width };
	});
	const byPlace = new Map(held.map((field) => [field.place, field]));
	const inOrder = sent.fields.map((shape, place) => ({ shape, field: byPlace.get(place), writeDefault: defaultWriter(shape) }));
	const lacking = held.filter((field) => field.place < 0);
	return {
		...own.form,
		least: sent.form.least,
		load(r, out, at) {
			for (let i = 0; i < inOrder.length; i++) {
				const { shape, field } = inOrder[i];
				if (field) field.form.load(r, out, at + field.offset);
				else skip(r, shape);
			}
			for (let i = 0; i < lacking.length; i++) lacking[i].form.load(r, out, at + lacking[i].offset);
		},
		read(r, into) {
			r.weigh(64 + 32 * fields.length);
			const value = into && typeof into === "object" ? (into as Fields) : { ...blank };
			for (const { shape, field } of inOrder) {
				if (field) value[field.name] = field.form.read(r, value[field.name]);
				else skip(r, shape);
			}
			for (const { name, form } of lacking) value[name] = form.read(r);
			return value;
		},
		write(w, value) {
			for (const { field, writeDefault } of inOrder) {
				if (field) field.form.write(w, (value as Fields)[field.name]);
				else writeDefault(w);
			}
		},
	};
}

/** A list, an array or a map. */
export type Collection = Shape & { of: Shape };

/** Either side may have a list or an array. `item` is the adapted form of their items. */
export function adaptedList(own: Collection, sent: Collection, item: Form, clamped: () => void): Form {
	const sentArray = sent.type === "array";
	const ownArray = own.type === "array";
	const filler = defaulted(own.of);
	const writeDefault = defaultWriter(sent.of);
	const skipRest = (r: Reader, count: number) => {
		if (count <= 0) return;
		skipMany(r, sent.of, count);
		clamped();
	};
	return {
		...own.form,
		least: sent.form.least,
		load(r, out, at) {
			const count = readCount(r, sent.len, sentArray, item.least);
			for (let i = 0; i < own.len; i++) (i < count ? item : filler).load(r, out, at + i * item.width);
			skipRest(r, count - own.len);
		},
		read(r) {
			const count = readCount(r, sent.len, sentArray, item.least);
			const length = ownArray ? own.len : count;
			r.weigh(64 + 32 * length);
			const items: Value[] = [];
			for (let i = 0; i < length; i++) items[i] = (i < count ? item : filler).read(r);
			skipRest(r, count - length);
			return items;
		},
		write(w, value) {
			const items = value as ArrayLike<unknown>;
			const count = Math.min(items.length, sent.len);
			if (count < items.length) clamped();
			if (!sentArray) w.uint(count, 3);
			for (let i = 0; i < count; i++) item.write(w, items[i]);
			for (let i = count; sentArray && i < sent.len; i++) writeDefault(w);
		},
	};
}

/** An item whose key would be clamped is left out, since it could take the place of another. */
export function adaptedMap(own: Shape, sent: Collection, [key, value]: Field[], clamps: Clamps, clamped: () => void): Form {
	const trial = new Writer();
	const fits = ([given]: [MapKey, unknown]) => {
		sent.of.fields[0].form.write(trial.reset(), given);
		return !trial.flaw;
	};
	return {
		...own.form,
		read(r) {
			const count = readCount(r, sent.len, false, sent.of.form.least);
			r.weigh(entryWeight * (count + 2));
			const items = new Map<MapKey, Value>();
			for (let i = 0; i < count; i++) {
				const before = clamps.count;
				const held = key.form.read(r) as MapKey;
				if (clamps.count === before) items.set(held, value.form.read(r));
				else skip(r, sent.of.fields[1]);
			}
			return items;
		},
		write(w, given) {
			const all = sortedEntries(given as Map<MapKey, unknown>);
			const entries = all.filter(fits).slice(0, sent.len);
			if (entries.length < all.length) clamped();
			w.uint(entries.length, 3);
			for (const entry of entries) {
				key.form.write(w, entry[0]);
				value.form.write(w, entry[1]);
			}
		},
	};
}
