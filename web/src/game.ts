/**
 * A field's value. A bool is a boolean, an enum its name, an entity its id (0 for none), a vector or rotation an object
 * with X, Y, Z and W, and an own encoding its bytes or null. An integer is a bigint only where a number cannot hold it.
 */
export type Value =
	boolean | number | bigint | string | Uint8Array | null | readonly Value[] | ReadonlyMap<MapKey, Value> | Fields;

/** The key of an item in a map. */
export type MapKey = string | number | bigint;

/** The fields of a type, by name. */
export interface Fields {
	[name: string]: Value;
}

/** The shape of a game's types, as `dunlin gen ts` writes them. Shared values count as components. */
export interface Game {
	components: object;
	commands: object;
	events: object;
	input: unknown;
}

/** Any game: names are checked when they are used, against the server's schema. */
export interface AnyGame extends Game {
	components: Record<string, Fields>;
	commands: Record<string, Fields>;
	events: Record<string, Fields>;
	input: Fields;
}

/** The keys of a type, as names. */
export type Name<T> = keyof T & string;

/** A command as arguments: one without fields may be left out. */
export type Arguments<T> = Record<never, never> extends T ? [command?: T] : [command: T];
