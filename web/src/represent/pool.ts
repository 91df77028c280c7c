import type { Host } from "./cast.js";

/** What is known of one of the host's objects. */
export interface Actor<K, A> {
	readonly object: A;
	readonly kind: Kind<K, A>;
	light: boolean;
}

export interface Kind<K, A> {
	readonly name: K;
	/** The first `count` are disabled. The list never shrinks, which would give up its memory. */
	readonly idle: (Actor<K, A> | undefined)[];
	count: number;
	/** When to try spawning again. Waiting by kind keeps one that always fails from using up the others' budget. */
	retryAt: number;
}

/** Holds the actors that no entity has. */
export class Pool<K, A> {
	private readonly byName = new Map<K, Kind<K, A>>();
	private readonly kinds: Kind<K, A>[] = [];

	constructor(private readonly host: Host<K, A>) {}

	kind(name: K): Kind<K, A> {
		let kind = this.byName.get(name);
		if (!kind) {
			kind = { name, idle: [], count: 0, retryAt: -Infinity };
			this.byName.set(name, kind);
			this.kinds.push(kind);
		}
		return kind;
	}

	/** Returns an idle actor or a new one, or nothing if the host fails. */
	take(kind: Kind<K, A>): Actor<K, A> | undefined {
		if (kind.count > 0) {
			const actor = kind.idle[--kind.count];
			kind.idle[kind.count] = undefined;
			return actor;
		}
		const object = this.host.spawn(kind.name);
		return object === undefined || object === null ? undefined : { object, kind, light: false };
	}

	/** Disables an actor, if there is one, and keeps it. */
	retire(actor: Actor<K, A> | undefined): undefined {
		if (!actor) return;
		this.host.disable(actor.object);
		actor.kind.idle[actor.kind.count++] = actor;
	}

	/** Releases idle actors beyond those to keep of each kind, as far as a budget goes. */
	trim(keep: number, budget: number): void {
		for (let i = 0; i < this.kinds.length; i++) {
			for (const kind = this.kinds[i]; kind.count > keep && budget > 0; budget--) {
				this.host.release((this.take(kind) as Actor<K, A>).object);
			}
		}
	}
}
