import type { Catalog } from "../adapt/catalog.js";
import { decodeText } from "./compounds.js";
import { need, objects, parseObject, whole } from "./json.js";

export interface Band {
	moving: number;
	resting: number;
	velocity: number[];
}

/** The message that admits a player, with the types that were settled before it. */
export interface Welcome {
	tickRate: number;
	scale: number;
	bands: Band[];
	catalog: Catalog;
	token: Uint8Array;
	graceMs: number;
	maxCommand: number;
}

export function parseWelcome(message: Uint8Array, catalog: Catalog): Welcome {
	need(message.length <= 4096, "size");
	const json = parseObject(decodeText(message.subarray(1)));
	const { scale, token } = json;
	need(typeof token === "string" && /^[A-Za-z\d+/]{22}==$/.test(token) && /[^A=]/.test(token), "token");
	need(typeof scale === "number" && scale >= 1e-9 && scale <= 1e15, "scale");
	const step = (n: unknown) => whole(n, 1, 2 ** 26, "band");
	const bands = objects(json.bands, 1, 8, "list of bands").map(({ moving, resting, velocity }) => {
		need(Array.isArray(velocity) && velocity.length === 3 && step(moving) % step(resting) === 0, "band");
		return { moving: step(moving), resting: step(resting), velocity: velocity.map(step) };
	});
	return {
		tickRate: whole(json.tickRate, 1, 240, "tickRate"),
		scale,
		bands,
		catalog,
		token: Uint8Array.from(atob(token), (c) => c.charCodeAt(0)),
		graceMs: whole(json.graceMs, 0, Infinity, "graceMs"),
		maxCommand: whole(json.maxCommand, 1, Infinity, "maxCommand"),
	};
}

/** Returns the whole number of ticks nearest to some seconds, and at least one. */
export function ticks(welcome: Welcome, seconds: number): number {
	return Math.max(1, Math.round(seconds * welcome.tickRate));
}
