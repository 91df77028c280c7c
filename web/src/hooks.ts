import type { Fields } from "./game.js";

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

/** The game's callbacks. One that throws holds up neither the others nor the client: its error waits for `rethrow`. */
export class Hooks {
	readonly faults: unknown[] = [];
	readonly state = new Hook<State>(this.faults);
	readonly add = new Hook<number>(this.faults);
	readonly remove = new Hook<number, Reason>(this.faults);
	readonly free = new Hook<number>(this.faults);
	readonly refusal = new Hook<number, string>(this.faults);
	readonly change = new Map<string, Hook<number>>();
	readonly event = new Map<string, Hook<Fields, number, number>>();

	named<A, B, C>(hooks: Map<string, Hook<A, B, C>>, name: string): Hook<A, B, C> {
		const hook = hooks.get(name) ?? new Hook(this.faults);
		hooks.set(name, hook);
		return hook;
	}

	rethrow(): void {
		if (this.faults.length) throw this.faults.splice(0)[0];
	}
}
