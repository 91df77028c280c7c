// Checks on the JSON that a server sends.

import { malformed } from "../net/ended.js";

export type Json = Record<string, unknown>;

/** Ends the session unless something about the schema or the welcome holds. */
export function need(holds: unknown, what: string): asserts holds {
	if (!holds) malformed(`the schema or the welcome has a bad ${what}`);
}

export function whole(value: unknown, min: number, max: number, what: string): number {
	need(typeof value === "number" && Number.isInteger(value) && value >= min && value <= max, what);
	return value;
}

export function objects(value: unknown, min: number, max: number, what: string): Json[] {
	need(Array.isArray(value) && value.every((item) => item && typeof item === "object"), what);
	whole(value.length, min, max, what);
	return value;
}

export function parseObject(text: string): Json {
	return objects([JSON.parse(text)], 1, 1, "form")[0];
}

/** Returns a list of names that all differ. */
export function names(values: unknown): string[] {
	need(Array.isArray(values) && new Set(values).size === values.length, "list of names");
	for (const name of values) need(typeof name === "string" && /^[^|\p{Cc}]{1,128}$/u.test(name), "name");
	return values;
}

export function decimal(value: unknown): bigint {
	need(typeof value === "string" && /^-?\d{1,20}$/.test(value), "number");
	return BigInt(value);
}

/** Refuses any key but some, which are separated by spaces. */
export function only(json: Json, keys: string): void {
	const allowed = keys.split(" ");
	for (const key of Object.keys(json)) need(key && allowed.includes(key), `key, ${JSON.stringify(key.slice(0, 32))}`);
}
