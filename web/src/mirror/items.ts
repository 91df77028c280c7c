// Finds the items in which two values of a component differ.

import type { Fields, MapKey, Value } from "../game.js";
import { compareKeys } from "../wire/compounds.js";
import type { Shape } from "../wire/shape.js";

/** What has happened to an item. */
export type ItemChange = "added" | "changed" | "removed";

/** What has happened to one item of a list, an array or a map. */
export interface Item {
	/** The collection's name, such as "Slots", or "Bag.Slots" within a struct. */
	readonly field: string;
	readonly change: ItemChange;
	/** The place in a list or an array, or else 0. For a removed item, it is where that was once the changes before it were made. */
	readonly index: number;
	/** The key in a map. Otherwise it is undefined. */
	readonly key: MapKey | undefined;
}

type Tell = (change: ItemChange, index: number, key?: MapKey) => void;
type Items = readonly Value[];
type Entries = ReadonlyMap<MapKey, Value>;

/** Returns whether two values of one shape are equal. */
function same(a: Value | undefined, b: Value | undefined): boolean {
	if (a === b) return true;
	if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
	if (Array.isArray(a) || a instanceof Uint8Array) {
		const other = b as Items;
		return a.length === other.length && (a as Items).every((item, i) => same(item, other[i]));
	}
	if (a instanceof Map) {
		const other = b as Entries;
		return a.size === other.size && [...a].every(([key, item]) => same(item, other.get(key)));
	}
	for (const name in a) if (!same((a as Fields)[name], (b as Fields)[name])) return false;
	return true;
}

/** Both maps are in order of key, as they were sent. */
function compareMaps(before: Entries, after: Entries, tell: Tell): void {
	const oldKeys = [...before.keys()];
	const oldValues = [...before.values()];
	let old = 0;
	after.forEach((value, key) => {
		while (old < oldKeys.length && oldKeys[old] !== key && compareKeys(oldKeys[old], key) < 0) {
			tell("removed", 0, oldKeys[old++]);
		}
		if (oldKeys[old] !== key) tell("added", 0, key);
		else if (!same(oldValues[old++], value)) tell("changed", 0, key);
	});
	while (old < oldKeys.length) tell("removed", 0, oldKeys[old++]);
}

/** How many items are compared to judge whether a list has shifted. */
const lookAhead = 16;

/** With `shifts`, an item may have been inserted or removed, which moves those after it. */
function compareLists(before: Items, after: Items, shifts: boolean, tell: Tell): void {
	let beforeEnd = before.length;
	let afterEnd = after.length;
	const agreeing = (i: number, j: number, most: number) => {
		let n = 0;
		while (n < most && i + n < beforeEnd && j + n < afterEnd && same(before[i + n], after[j + n])) n++;
		return n;
	};
	let from = agreeing(0, 0, Infinity);
	let to = from;
	while (beforeEnd > from && afterEnd > to && same(before[beforeEnd - 1], after[afterEnd - 1])) {
		beforeEnd--;
		afterEnd--;
	}
	while (from < beforeEnd && to < afterEnd) {
		const ifChanged = shifts ? agreeing(from + 1, to + 1, lookAhead) : lookAhead;
		const ifRemoved = agreeing(from + 1, to, lookAhead);
		const ifAdded = agreeing(from, to + 1, lookAhead);
		// The item that is changed in place counts too, or a shift would always look longer at the end of a list.
		const change = ifChanged + 1 >= Math.max(ifRemoved, ifAdded) ? "changed" : ifRemoved >= ifAdded ? "removed" : "added";
		tell(change, to);
		if (change !== "added") from++;
		if (change !== "removed") to++;
		const common = agreeing(from, to, Infinity);
		from += common;
		to += common;
	}
	for (; to < afterEnd; to++) tell("added", to);
	for (; from < beforeEnd; from++) tell("removed", to);
}

/**
 * Calls a function for each item that differs between two values of a struct, in the collections that lie within no
 * other. A value that is absent has no items.
 */
export function changedItems(shape: Shape, before: unknown, after: unknown, each: (item: Item) => void, prefix = ""): void {
	for (const part of shape.fields) {
		const old = (before as Fields | undefined)?.[part.name];
		const now = (after as Fields | undefined)?.[part.name];
		if (!part.hasItems || old === now) continue;
		const field = prefix + part.name;
		const tell: Tell = (change, index, key) => each({ field, change, index, key });
		if (part.type === "struct") changedItems(part, old, now, each, `${field}.`);
		else if (part.type === "map") compareMaps((old ?? new Map()) as Entries, (now ?? new Map()) as Entries, tell);
		else compareLists((old ?? []) as Items, (now ?? []) as Items, part.type === "list", tell);
	}
}
