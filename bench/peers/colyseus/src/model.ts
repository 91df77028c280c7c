import type { Decoder, Schema } from "@colyseus/schema";
import type { Crowd } from "./crowd.js";

/** What every model's entity has. */
export type Entity = Schema & { health: number };

/** One way to put an entity's motion into the fields of a schema, and to read it back. */
export interface Model<E extends Entity> {
	entity: new () => E;
	publish(crowd: Crowd): Published<E>;
	/** Returns a reader on a decoder that has had no packet yet. */
	read(crowd: Crowd, viewer: number, decoder: Decoder): Reader<E>;
}

/** What clients are to hold, in flat arrays. A schema object is touched only for news: reaching one costs cache misses. */
export interface Published<E> {
	/** What changed about each entity in this tick, or 0. */
	readonly changes: Uint8Array;
	/** Finds a tick's changes. One pass over all entities is faster than picking out those that are watched. */
	refresh(): void;
	/** Writes the fields that have changed in this tick. */
	update(id: number, entity: E): void;
	/** Writes every field. */
	fill(id: number, entity: E): void;
}

/** Where a client takes an entity to be. */
export interface Pose {
	x: number;
	y: number;
	/** It is left out where the client derives it from the velocity, as Dunlin's does. */
	heading?: number;
}

/** The client's side. */
export interface Reader<E> {
	/** Takes a tick's packet. Every tick has one, which may be empty. */
	decode(packet: Uint8Array): void;
	/** Returns an entity's pose as of the last packet. */
	pose(entity: E): Pose;
}
