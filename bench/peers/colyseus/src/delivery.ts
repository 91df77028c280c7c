import {
	createPool,
	Decoder,
	Encoder,
	type MapSchema,
	type Schema,
	type SchemaPool,
	StateView,
	schema,
	t,
} from "@colyseus/schema";
import type { Size } from "./crowd.js";
import type { Entity, Published } from "./model.js";

/** One way to give each client its own share of a world. */
export interface Delivery<E extends Entity> {
	/** Returns the object through which a client is to see an entity, filled in. */
	enter(client: number, id: number): E;
	leave(client: number, id: number, person: E): void;
	/** Between them, these two put each client's bytes in `packets`. */
	endClient(client: number, joining: boolean, packets: Uint8Array[]): void;
	endTick(joining: boolean, packets: Uint8Array[]): void;
	newDecoder(): Decoder<State<E>>;
}

type State<E extends Entity> = Schema & { people: MapSchema<E> };

/** Keys are sent as text, so they are written in the largest base at hand. */
export const keyBase = 36;

function keys(count: number): string[] {
	return Array.from({ length: count }, (_, id) => id.toString(keyBase));
}

// It holds any join, so that no encoder has to start again with a larger one.
Encoder.BUFFER_SIZE = 64 * 1024;

/** The documented way: one state, filtered by a StateView for each client. */
export class Views<E extends Entity> implements Delivery<E> {
	private readonly state: new () => State<E>;
	private readonly encoder: Encoder<State<E>>;
	private readonly views: StateView[];
	private readonly people: E[];

	constructor(
		size: Size,
		entity: new () => E,
		private readonly published: Published<E>,
	) {
		this.state = schema({ people: t.map(entity).view() }, "Shared");
		this.encoder = new Encoder(new this.state());
		this.views = Array.from({ length: size.clients }, () => new StateView());
		this.people = keys(size.entities).map((key) => {
			const person = new entity();
			this.encoder.state.people.set(key, person);
			return person;
		});
		this.encoder.discardChanges();
	}

	enter(client: number, id: number): E {
		this.published.fill(id, this.people[id]);
		this.views[client].add(this.people[id]);
		return this.people[id];
	}

	leave(client: number, _id: number, person: E): void {
		this.views[client].remove(person);
	}

	endClient(): void {}

	endTick(joining: boolean, packets: Uint8Array[]): void {
		const { encoder } = this;
		const it = { offset: 0 };
		const shared = (joining ? encoder.encodeAll(it) : encoder.encode(it)).length;
		this.views.forEach((view, client) => {
			it.offset = shared;
			if (joining) {
				packets[client] = encoder.encodeAllView(view, shared, it);
				view.changes.clear(); // or the next packet would say it all again
			} else {
				packets[client] = encoder.encodeView(view, shared, it);
			}
		});
		encoder.discardChanges();
	}

	newDecoder(): Decoder<State<E>> {
		return new Decoder(new this.state());
	}
}

/** The fastest way: a state and an encoder for each client, so that none walks the changes of another. */
export class Encoders<E extends Entity> implements Delivery<E> {
	private readonly state: new () => State<E>;
	private readonly encoders: Encoder<State<E>>[];
	private readonly keys: string[];
	private readonly pool: SchemaPool<E>;

	constructor(
		size: Size,
		entity: new () => E,
		private readonly published: Published<E>,
	) {
		this.state = schema({ people: t.map(entity) }, "Own");
		this.pool = createPool(entity);
		this.encoders = Array.from({ length: size.clients }, () => new Encoder(new this.state()));
		this.keys = keys(size.entities);
	}

	enter(client: number, id: number): E {
		const person = this.pool.acquire();
		this.published.fill(id, person);
		this.encoders[client].state.people.set(this.keys[id], person);
		return person;
	}

	leave(client: number, id: number, person: E): void {
		this.encoders[client].state.people.delete(this.keys[id]);
		this.pool.release(person);
	}

	/** Encodes at once, while the client's objects are still in the cache. */
	endClient(client: number, joining: boolean, packets: Uint8Array[]): void {
		const encoder = this.encoders[client];
		packets[client] = joining ? encoder.encodeAll() : encoder.encode();
		encoder.discardChanges();
	}

	endTick(): void {}

	newDecoder(): Decoder<State<E>> {
		return new Decoder(new this.state());
	}
}
