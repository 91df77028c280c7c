import type { Type } from "../adapt/catalog.js";
import type { Fields } from "../game.js";
import type { Store } from "./component.js";
import { changedItems, type Item } from "./items.js";

/** A schema has no more types than this. */
const maxTypes = 4096;

/** The components whose items the game watches, as they were before this frame changed them. */
export class Untold {
	private readonly before = new Map<number, { store: Store; value: Fields | undefined }>();

	/** Call it before each change. Lists and maps are replaced and never changed, so it copies none. */
	remember(row: number, store: Store): void {
		const key = row * maxTypes + store.type.own.index;
		if (!this.before.has(key)) this.before.set(key, { store, value: store.get(row) });
	}

	/** Calls a function for each item that has changed, unless that has been told. */
	tell(row: number, { own }: Type, each: (item: Item) => void): void {
		const key = row * maxTypes + own.index;
		const before = this.before.get(key);
		if (!before) return;
		this.before.delete(key);
		changedItems(own.shape, before.value, before.store.get(row), each);
	}

	/** Call it before rows move. */
	forget(): void {
		if (this.before.size) this.before.clear();
	}
}
