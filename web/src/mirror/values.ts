import type { Catalog, Type } from "../adapt/catalog.js";
import { malformed } from "../net/ended.js";
import type { Table } from "../store/table.js";
import { bitLength, bitsAt, Reader, sameBits, Writer } from "../wire/bits.js";
import { applyEdit, skipEdit } from "../wire/edit.js";
import { skip } from "../wire/shape.js";
import { type Default, Store } from "./component.js";
import { type Encoding, Encodings } from "./encodings.js";
import { Parcel } from "./parcel.js";
import { listParts, type Part } from "./parts.js";

/** The parts that a template's entities start with. A field that the page lacks has no value. */
export type Defaults = { part: Part; store: Store; values: (Default | undefined)[]; encoding: Encoding | undefined }[];

/** Who hears of each change to a row's component, before it and after. */
export interface Watcher {
	changing(row: number, store: Store): void;
	changed(row: number, type: Type): void;
}

const SET = 0;
const PATCH = 1;
const DROP = 2;
const CONCEAL = 3;
const EDIT = 4;
const PARCELLED = 5;

/** Removing a row costs a step for each column. */
const maxColumns = 4096;

/** Applies entries to the components of rows. */
export class Values {
	readonly parts: Part[];
	readonly parcel: Parcel;
	/** The stores in use. A type has none until the server or the game uses it. */
	readonly stores: Store[] = [];
	private readonly byType = new Map<Type, Store>();
	private readonly partsOf = new Map<Type | undefined, Part[]>();
	private readonly partBits: number;
	private readonly encodings: Encodings;
	/** The op of the entry that is being read, once a Parcelled one has been followed. */
	private op = SET;
	/** The new encoding of an editable part is put together here, with the end of each field. */
	private readonly draft = new Writer();
	private readonly draftReader = new Reader();
	private readonly ends: number[] = [];

	constructor(
		private readonly table: Table,
		catalog: Catalog,
		private readonly watcher: Watcher,
	) {
		this.parts = listParts(catalog);
		for (const part of this.parts) if (part.type) this.partsOf.set(part.type, [...(this.partsOf.get(part.type) ?? []), part]);
		this.partBits = bitLength(this.parts.length - 1);
		this.parcel = new Parcel(table.memory);
		this.encodings = new Encodings(table);
	}

	/** Returns a type's store if it has one. */
	find(type: Type): Store | undefined {
		return this.byType.get(type);
	}

	store(type: Type): Store {
		let store = this.find(type);
		if (!store) {
			store = new Store(this.table, type);
			this.byType.set(type, store);
			this.stores.push(store);
		}
		return store;
	}

	/** Is store for a type that the server uses, which must stay within the limits. */
	private open(type: Type): Store {
		const known = this.find(type);
		if (known) return known;
		if (this.table.columns > maxColumns) malformed(`the server's components need more than ${maxColumns} columns`);
		this.table.afford(type.fields.reduce((bytes, { form }) => bytes + 8 * form.width + 24, 2));
		return this.store(type);
	}

	private readPart(r: Reader): Part {
		const index = r.bits(this.partBits);
		return this.parts[index] ?? malformed(`there is no part ${index}`);
	}

	/** Reads an entry's op, and returns the reader that has what follows it. */
	private readOp(r: Reader, part: Part): Reader {
		const first = r.uint(0);
		const parcelled = first === PARCELLED;
		const op = parcelled ? r.uint(0) : first;
		if (op > EDIT || (parcelled && (op === DROP || op === CONCEAL))) malformed(`an entry has the op ${op}`);
		if (op === EDIT && !part.editable) malformed(`an edit of part ${part.index}, which has no items`);
		this.op = op;
		return parcelled ? this.parcel.open(r) : r;
	}

	readDefaults(frame: Reader): Defaults {
		const defaults: Defaults = [];
		for (let previous = -1; frame.flag(); ) {
			const part = this.readPart(frame);
			const r = this.readOp(frame, part);
			if (this.op !== SET || part.index <= previous || part.scope) malformed("a template must set parts of scope 0, in order");
			previous = part.index;
			if (part.type) defaults.push(this.readDefault(r, part, this.open(part.type)));
			else this.skipFields(r, part);
		}
		return defaults;
	}

	private readDefault(r: Reader, part: Part, store: Store): Defaults[number] {
		this.table.memory.spend(128);
		const from = r.pos;
		const ends: number[] = [];
		const values = part.fields.map((field, i) => {
			const value = field < 0 ? void skip(r, part.shapes[i]) : store.cells[field].readDefault(r);
			ends.push(r.pos - from);
			return value;
		});
		const encoding = part.editable ? this.encodings.share(this.draft.reset().copy(r.data, from, r.pos), ends) : undefined;
		return { part, store, values, encoding };
	}

	start(row: number, defaults: Defaults): void {
		for (let d = 0; d < defaults.length; d++) {
			const { part, store, values, encoding } = defaults[d];
			store.gain(row, part.bit);
			for (let i = 0; i < values.length; i++) if (values[i]) store.cells[part.fields[i]].set(row, values[i]);
			if (encoding) this.encodings.set(row, part, encoding);
			this.watcher.changed(row, store.type);
		}
	}

	readEntry(frame: Reader, row: number): void {
		const part = this.readPart(frame);
		const r = this.readOp(frame, part);
		if (this.op === DROP) this.drop(row, part);
		else if (this.op === CONCEAL) this.dropAll(row, part.scope);
		else if (part.type) this.change(r, row, part, this.open(part.type));
		else if (this.op === EDIT) skipEdit(r);
		else this.skipFields(r, part);
	}

	/** Passes over the flags of a Patch, and returns where they are. A Set has none, and gives −1. */
	private readFlags(r: Reader, { shapes }: Part): number {
		if (this.op !== PATCH) return -1;
		r.skip(shapes.length);
		return r.pos - shapes.length;
	}

	private skipFields(r: Reader, part: Part): void {
		const flags = this.readFlags(r, part);
		for (let i = 0; i < part.shapes.length; i++) if (carries(r, flags, i)) skip(r, part.shapes[i]);
	}

	private change(r: Reader, row: number, part: Part, store: Store): void {
		const before = part.editable ? this.encodings.get(row, part) : undefined;
		if (part.editable && !before && this.op !== SET) malformed("a patch or an edit of a part that the entity lacks");
		this.watcher.changing(row, store);
		store.gain(row, part.bit);
		this.draft.reset();
		if (before && this.op === EDIT) this.edit(r, row, part, store, before);
		else this.setFields(r, row, part, store, before);
		if (part.editable) this.encodings.keep(row, part, this.draft, this.ends);
		this.watcher.changed(row, store.type);
	}

	/** Reads a Set or a Patch. For an editable part, it also drafts the new encoding. */
	private setFields(r: Reader, row: number, part: Part, store: Store, before: Encoding | undefined): void {
		const { draft } = this;
		const flags = this.readFlags(r, part);
		for (let i = 0; i < part.fields.length; i++) {
			const from = r.pos;
			const carried = carries(r, flags, i);
			if (carried) readField(r, row, part, store, i);
			if (!part.editable) continue;
			if (carried) draft.copy(r.data, from, r.pos);
			else if (before) draft.copy(before.data, i && before.ends[i - 1], before.ends[i]);
			this.ends[i] = draft.pos;
		}
	}

	/** Reads an edit into the draft, and decodes the fields that it has changed. */
	private edit(edit: Reader, row: number, part: Part, store: Store, { data, ends }: Encoding): void {
		const { draft } = this;
		applyEdit(edit, data, ends[ends.length - 1], draft);
		const r = this.draftReader.reset(draft.data);
		r.end = draft.pos;
		for (let i = 0; i < ends.length; i++) {
			const from = i && ends[i - 1];
			const size = ends[i] - from;
			// An encoding tells where it ends, so the same bits are the same field.
			if (size <= r.left && sameBits(data, from, r.data, r.pos, size)) r.skip(size);
			else readField(r, row, part, store, i);
			this.ends[i] = r.pos;
		}
		if (r.left) malformed("an edit leaves bits after the last field");
	}

	private drop(row: number, part: Part, quietly = false): void {
		const { type, bit, fields } = part;
		const store = type && this.find(type);
		if (!store || !(store.parts.data[row] & bit)) return;
		if (!quietly) this.watcher.changing(row, store);
		store.lose(row, bit);
		for (let i = 0; i < fields.length; i++) if (fields[i] >= 0) store.cells[fields[i]].set(row);
		if (part.editable) this.encodings.set(row, part);
		if (!quietly) this.watcher.changed(row, store.type);
	}

	/** Takes away a row's parts in a scope or, without one and without notice, all of them. */
	dropAll(row: number, scope?: string): void {
		for (let s = 0; s < this.stores.length; s++) {
			const parts = this.stores[s].has(row) && this.partsOf.get(this.stores[s].type);
			for (let i = 0; parts && i < parts.length; i++) {
				if (scope === undefined || parts[i].scope === scope) this.drop(row, parts[i], scope === undefined);
			}
		}
	}
}

/** Returns whether an entry has a field, given what readFlags returned. */
function carries(r: Reader, flags: number, place: number): boolean {
	return flags < 0 || bitsAt(r.data, flags + place, 1) === 1;
}

function readField(r: Reader, row: number, { fields, shapes }: Part, store: Store, place: number): void {
	if (fields[place] < 0) skip(r, shapes[place]);
	else store.cells[fields[place]].read(r, row);
}
