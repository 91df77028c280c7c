import type { Fields } from "./game.js";
import type { Item } from "./mirror/items.js";

/** Why an entity was removed. */
export type Reason = "out of view" | "hidden" | "destroyed";

/** Where a session stands. Only "ended" is final. */
export type State = "connecting" | "connected" | "reconnecting" | "ended";

/** The callbacks for one kind of news. */
export class Hook<A, B = void, C = void> {
	/** It is replaced and never changed, so a callback may add and remove others. */
	list: readonly ((a: A, b: B, c: C) => void)[] = [];

	constructor(private readonly faults: unknown[]) {}

	add(f: (a: A, b: B, c: C) => void): () => void {
		let added = true;
		this.list = [...this.list, f];
		return () => {
			const index = added ? this.list.indexOf(f) : -1;
			this.list = this.list.filter((_, i) => i !== index);
			added = false;
		};
	}

	call(a: A, b: B, c: C): void {
		const { list } = this;
		for (let i = 0; i < list.length; i++) {
			try {
				list[i](a, b, c);
			} catch (fault) {
				if (!this.faults.length) this.faults.push(fault);
			}
		}
	}
}

/** The callbacks for one kind of news about types, by the name that the game gave. A type may answer to several. */
export class NamedHooks<A, B = void, C = void> {
	readonly byName = new Map<string, Hook<A, B, C>>();

	constructor(private readonly faults: unknown[]) {}

	add(name: string, f: (a: A, b: B, c: C) => void): () => void {
		const hook = this.byName.get(name) ?? new Hook(this.faults);
		this.byName.set(name, hook);
		return hook.add(f);
	}

	has(names: string[]): boolean {
		for (let i = 0; i < names.length; i++) if (this.byName.get(names[i])?.list.length) return true;
		return false;
	}

	call(names: string[], a: A, b: B, c: C): void {
		for (let i = 0; i < names.length; i++) this.byName.get(names[i])?.call(a, b, c);
	}
}

/** The game's callbacks. One that throws holds up neither the others nor the client: its error waits for `rethrow`. */
export class Hooks {
	readonly faults: unknown[] = [];
	readonly state = new Hook<State>(this.faults);
	readonly add = new Hook<number>(this.faults);
	readonly remove = new Hook<number, Reason>(this.faults);
	readonly free = new Hook<number>(this.faults);
	readonly refusal = new Hook<number, string>(this.faults);
	readonly change = new NamedHooks<number>(this.faults);
	readonly item = new NamedHooks<number, Item>(this.faults);
	readonly event = new NamedHooks<Fields, number, number>(this.faults);

	rethrow(): void {
		if (this.faults.length) throw this.faults.splice(0)[0];
	}
}
