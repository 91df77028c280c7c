import { createPool, Decoder, Encoder, type MapSchema, type SchemaType, StateView, schema, t } from "@colyseus/schema";
import type { Size } from "./crowd.js";
import { Person, type Published } from "./state.js";

/** One way to give each client its own share of a world. */
export interface Setup {
	/** Returns the object through which a client is to see an entity, filled in. */
	enter(client: number, id: number): Person;
	leave(client: number, id: number, person: Person): void;
	/** Between them, these two put each client's bytes in `packets`. */
	endClient(client: number, joining: boolean, packets: Uint8Array[]): void;
	endTick(joining: boolean, packets: Uint8Array[]): void;
	newClient(): Client;
}

export interface Client {
	decode(packet: Uint8Array): unknown;
	state: { people: MapSchema<Person> };
}

/** Keys are sent as text, so they are written in the largest base at hand. */
export const keyBase = 36;

function keys(count: number): string[] {
	return Array.from({ length: count }, (_, id) => id.toString(keyBase));
}

// It holds any join, so that no encoder has to start again with a larger one.
Encoder.BUFFER_SIZE = 64 * 1024;

const Shared = schema({ people: t.map(Person).view() }, "Shared");

/** The documented way: one state, filtered by a StateView for each client. */
class Views implements Setup {
	private readonly encoder = new Encoder(new Shared());
	private readonly views: StateView[];
	private readonly people: Person[];

	constructor(
		size: Size,
		private readonly published: Published,
	) {
		this.views = Array.from({ length: size.clients }, () => new StateView());
		this.people = keys(size.entities).map((key) => {
			const person = new Person();
			this.encoder.state.people.set(key, person);
			return person;
		});
		this.encoder.discardChanges();
	}

	enter(client: number, id: number): Person {
		this.published.fill(id, this.people[id]);
		this.views[client].add(this.people[id]);
		return this.people[id];
	}

	leave(client: number, _id: number, person: Person): void {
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

	newClient(): Client {
		return new Decoder(new Shared());
	}
}

const Own = schema({ people: t.map(Person) }, "Own");

/** The fastest way: a state and an encoder for each client, so that none walks the changes of another. */
class Encoders implements Setup {
	private readonly encoders: Encoder<SchemaType<typeof Own>>[];
	private readonly keys: string[];
	private readonly pool = createPool(Person);

	constructor(
		size: Size,
		private readonly published: Published,
	) {
		this.encoders = Array.from({ length: size.clients }, () => new Encoder(new Own()));
		this.keys = keys(size.entities);
	}

	enter(client: number, id: number): Person {
		const person = this.pool.acquire();
		this.published.fill(id, person);
		this.encoders[client].state.people.set(this.keys[id], person);
		return person;
	}

	leave(client: number, id: number, person: Person): void {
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

	newClient(): Client {
		return new Decoder(new Own());
	}
}

export const setups = { views: Views, encoders: Encoders };
export type SetupName = keyof typeof setups;
