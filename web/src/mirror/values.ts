import { malformed } from "../net/ended.js";
import type { Table } from "../store/table.js";
import { bitLength, type Reader } from "../wire/bits.js";
import { need, type Schema, type Type } from "../wire/schema.js";
import { type Default, Store } from "./component.js";

/** The fields of a component that travel together. */
interface Part {
	type: Type;
	scope: string;
	/** Its bit among the parts of its type. */
	bit: number;
	/** Indices into the type's fields. */
	fields: number[];
}

/** The parts that a template's entities start with. */
export type Defaults = { part: Part; values: Default[] }[];

const SET = 0;
const PATCH = 1;
const DROP = 2;

/** Removing a row costs a step for each column. */
const maxColumns = 4096;

/** Applies entries to the components of rows. */
export class Values {
	readonly parts: Part[];
	/** The stores in use. A type has none until the server or the game uses it. */
	readonly stores: Store[] = [];
	private readonly byType: (Store | undefined)[];
	/** The parts of each type, by its index. */
	private readonly partsOf: Part[][];
	private readonly partBits: number;

	constructor(
		private readonly table: Table,
		schema: Schema,
		private readonly changed: (row: number, type: Type) => void,
	) {
		this.byType = schema.types.map(() => undefined);
		this.partsOf = schema.types.map((type) => {
			if (type.kind !== "component") return [];
			const scopes = type.fields.length ? new Set(type.fields.map((field) => field.scope)) : [""];
			return [...scopes].map((scope, i) => {
				const fields = type.fields.flatMap((field, index) => (field.scope === scope ? [index] : []));
				return { type, scope, bit: 1 << i, fields };
			});
		});
		this.parts = this.partsOf.flat();
		need(this.parts.length < 65536, "number of parts");
		this.partBits = bitLength(this.parts.length - 1);
	}

	/** Returns a type's store if it has one. */
	find(type: Type): Store | undefined {
		return this.byType[type.index];
	}

	store(type: Type): Store {
		let store = this.byType[type.index];
		if (!store) {
			store = this.byType[type.index] = new Store(this.table, type);
			this.stores.push(store);
		}
		return store;
	}

	/** Is store for a type that the server uses, which must stay within the limits. */
	private open(type: Type): Store {
		const known = this.find(type);
		if (known) return known;
		if (this.table.columns > maxColumns) malformed(`the server's components need more than ${maxColumns} columns`);
		this.table.afford(type.fields.reduce((bytes, { form }) => bytes + 8 * form.width + 16, 2));
		return this.store(type);
	}

	private readPart(r: Reader): number {
		const index = r.bits(this.partBits);
		return index < this.parts.length ? index : malformed(`there is no part ${index}`);
	}

	readDefaults(r: Reader): Defaults {
		const defaults: Defaults = [];
		for (let previous = -1; r.flag(); ) {
			const index = this.readPart(r);
			const part = this.parts[index];
			if (r.uint(0) !== SET || index <= previous || part.scope) malformed("a template must set parts of scope 0, in order");
			previous = index;
			const { cells } = this.open(part.type);
			this.table.memory.spend(128);
			defaults.push({ part, values: part.fields.map((i) => cells[i].readDefault(r)) });
		}
		return defaults;
	}

	start(row: number, defaults: Defaults): void {
		for (let d = 0; d < defaults.length; d++) {
			const { part, values } = defaults[d];
			const store = this.store(part.type);
			store.parts.data[row] |= part.bit;
			for (let i = 0; i < values.length; i++) store.cells[part.fields[i]].set(row, values[i]);
			this.changed(row, part.type);
		}
	}

	readEntry(r: Reader, row: number): void {
		const part = this.parts[this.readPart(r)];
		const op = r.uint(0);
		if (op > 3) malformed(`an entry has the op ${op}`);
		if (op === DROP) this.drop(row, part);
		else if (op > DROP) this.dropAll(row, part.scope);
		else this.set(r, row, part, op === PATCH);
	}

	private set(r: Reader, row: number, { type, bit, fields }: Part, patch: boolean): void {
		const store = this.open(type);
		const flags = r.pos;
		if (patch) r.skip(fields.length);
		store.parts.data[row] |= bit;
		for (let i = 0, at = flags; i < fields.length; i++, at++) {
			if (!patch || (r.data[at >> 3] >> (at & 7)) & 1) store.cells[fields[i]].read(r, row);
		}
		this.changed(row, type);
	}

	private drop(row: number, { type, bit, fields }: Part, quietly = false): void {
		const store = this.find(type);
		if (!store || !(store.parts.data[row] & bit)) return;
		store.parts.data[row] &= ~bit;
		for (let i = 0; i < fields.length; i++) store.cells[fields[i]].set(row);
		if (!quietly) this.changed(row, type);
	}

	/** Takes away a row's parts in a scope or, without one and without notice, all of them. */
	dropAll(row: number, scope?: string): void {
		for (let s = 0; s < this.stores.length; s++) {
			if (!this.stores[s].has(row)) continue;
			const parts = this.partsOf[this.stores[s].type.index];
			for (let i = 0; i < parts.length; i++) {
				if (scope === undefined || parts[i].scope === scope) this.drop(row, parts[i], scope === undefined);
			}
		}
	}
}
