import type { Crowd, Size } from "./crowd.js";
import { Encoders, Views } from "./delivery.js";
import { Interest } from "./interest.js";
import type { Entity, Model, Reader } from "./model.js";
import { plain } from "./plain.js";
import { reckoning } from "./reckoning.js";

export interface Client<E extends Entity = Entity> extends Reader<E> {
	people: Map<string, E>;
}

export interface Server<E extends Entity = Entity> {
	/** Replicates a tick, and leaves each client's packet in `packets`, valid until the next. */
	replicate(packets: Uint8Array[]): void;
	/** Returns the client of a viewer, in a crowd that goes through the same states as the server's. */
	newClient(crowd: Crowd, viewer: number): Client<E>;
}

function setup<E extends Entity>(model: Model<E>, Delivery: typeof Encoders | typeof Views) {
	return (size: Size, crowd: Crowd): Server<E> => {
		const published = model.publish(crowd);
		const delivery = new Delivery(size, model.entity, published);
		const interest = new Interest(crowd, published, delivery);
		return {
			replicate: (packets) => interest.replicate(packets),
			newClient(clientsCrowd, viewer) {
				const decoder = delivery.newDecoder();
				return {
					...model.read(clientsCrowd, viewer, decoder),
					// The join may replace the map.
					get people() {
						return decoder.state.people;
					},
				};
			},
		};
	};
}

export const setups = {
	/** P, which Dunlin's figures are set against. */
	reckoning: setup(reckoning, Encoders),
	encoders: setup(plain, Encoders),
	views: setup(plain, Views),
};
export type SetupName = keyof typeof setups;
