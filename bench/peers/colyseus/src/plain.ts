// Plain positions: a position and a heading, written whenever they are off by the tolerance.

import { type Decoder, type SchemaType, schema, t } from "@colyseus/schema";
import { type Crowd, tolerance } from "./crowd.js";
import type { Model, Published, Reader } from "./model.js";

/**
 * A field costs a byte beside its value, and a call to track it, so x and y share one.
 * It is signed, since V8 would put half of all unsigned values on the heap.
 */
export const Person = schema({ xy: t.int32(), heading: t.uint8(), health: t.uint8() }, "Person");
export type Person = SchemaType<typeof Person>;

/** Packs a position into 16 bits for each axis. */
class Packing {
	private readonly step: number;

	constructor(private readonly reach: number) {
		this.step = (2 * reach) / 0xffff;
	}

	pack(x: number, y: number): number {
		return ((x + this.reach) / this.step + 0.5) | (((y + this.reach) / this.step + 0.5) << 16);
	}

	x(xy: number): number {
		return (xy & 0xffff) * this.step - this.reach;
	}

	y(xy: number): number {
		return (xy >>> 16) * this.step - this.reach;
	}
}

const headingStep = (2 * Math.PI) / 256;

const [moved, turned, hurt] = [1, 2, 4];

class PublishedPositions implements Published<Person> {
	readonly changes: Uint8Array;
	private readonly packing: Packing;
	private readonly xy: Int32Array;
	private readonly heading: Uint8Array;
	private readonly health: Uint8Array;

	constructor(private readonly crowd: Crowd) {
		const { count } = crowd.people;
		this.packing = new Packing(crowd.reach);
		this.changes = new Uint8Array(count);
		this.xy = new Int32Array(count);
		this.heading = new Uint8Array(count);
		this.health = new Uint8Array(count);
	}

	refresh(): void {
		const { packing, changes, xy, heading, health } = this;
		const { at, heading: angles, count } = this.crowd.people;
		const trueHealth = this.crowd.health;
		for (let id = 0; id < count; id++) {
			const dx = packing.x(xy[id]) - at[2 * id];
			const dy = packing.y(xy[id]) - at[2 * id + 1];
			// Arithmetic in place of a branch, which would be a toss-up.
			const off = +(dx * dx + dy * dy > tolerance * tolerance);
			xy[id] ^= (xy[id] ^ packing.pack(at[2 * id], at[2 * id + 1])) & -off;
			const facing = (angles[id] / headingStep + 256.5) & 0xff;
			changes[id] = off * moved + +(facing !== heading[id]) * turned + +(trueHealth[id] !== health[id]) * hurt;
			heading[id] = facing;
		}
		health.set(trueHealth);
	}

	update(id: number, person: Person, changes = this.changes[id]): void {
		if (changes & moved) person.xy = this.xy[id];
		if (changes & turned) person.heading = this.heading[id];
		if (changes & hurt) person.health = this.health[id];
	}

	fill(id: number, person: Person): void {
		this.update(id, person, moved | turned | hurt);
	}
}

function read(crowd: Crowd, _viewer: number, decoder: Decoder): Reader<Person> {
	const packing = new Packing(crowd.reach);
	return {
		decode: (packet) => decoder.decode(packet),
		pose: ({ xy, heading }) => ({ x: packing.x(xy), y: packing.y(xy), heading: heading * headingStep }),
	};
}

export const plain: Model<Person> = {
	entity: Person,
	publish: (crowd) => new PublishedPositions(crowd),
	read,
};
