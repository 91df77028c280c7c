// Dead reckoning: a position and a velocity, which hold from the tick that brings them.

import { type Decoder, getRawChangesCallback, type SchemaType, schema, t } from "@colyseus/schema";
import { type Crowd, tickRate, tolerance } from "./crowd.js";
import type { Model, Published, Reader } from "./model.js";

/** A field costs a byte beside its value, and a call to track it, so both axes share one. */
export const Mover = schema({ xy: t.int32(), velocity: t.int32(), health: t.uint8() }, "Mover");
export type Mover = SchemaType<typeof Mover>;

/** In metres. Sixteen bits of these wrap round every 655 m, so a client takes the place that is nearest to its camera. */
const positionStep = 0.01;
/** In metres a tick. Sixteen bits of these reach 6.5 m/s. */
const velocityStep = 1e-5;
/** The tolerance, less what rounding a position can add. */
const allowedError = tolerance - positionStep * Math.SQRT1_2;

const [moved, hurt] = [1, 2];

function pack(x: number, y: number): number {
	return (Math.round(x) << 16) | (Math.round(y) & 0xffff);
}

/** Returns the low 16 bits, with their sign. */
function int16(bits: number): number {
	return (bits << 16) >> 16;
}

/** Extrapolates as clients do, and starts a new leg when that is off by the tolerance. */
class PublishedLegs implements Published<Mover> {
	readonly changes: Uint8Array;
	/** Where each leg has got to in this tick, x beside y. */
	private readonly expected: Float64Array;
	private readonly velocity: Int32Array;
	private readonly health: Uint8Array;

	constructor(private readonly crowd: Crowd) {
		const { count } = crowd.people;
		this.changes = new Uint8Array(count);
		this.expected = new Float64Array(2 * count).fill(Number.POSITIVE_INFINITY); // so that the first tick starts every leg
		this.velocity = new Int32Array(count);
		this.health = new Uint8Array(count);
	}

	refresh(): void {
		const { changes, expected, velocity, health } = this;
		const { at, count } = this.crowd.people;
		const trueHealth = this.crowd.health;
		for (let id = 0; id < count; id++) {
			expected[2 * id] += (velocity[id] >> 16) * velocityStep;
			expected[2 * id + 1] += int16(velocity[id]) * velocityStep;
			const dx = expected[2 * id] - at[2 * id];
			const dy = expected[2 * id + 1] - at[2 * id + 1];
			changes[id] = trueHealth[id] === health[id] ? 0 : hurt;
			if (dx * dx + dy * dy > allowedError * allowedError) {
				this.startLeg(id);
			}
		}
		health.set(trueHealth);
	}

	private startLeg(id: number): void {
		const { at, velocity } = this.crowd.people;
		const metresASecond = velocityStep * tickRate;
		this.expected[2 * id] = at[2 * id];
		this.expected[2 * id + 1] = at[2 * id + 1];
		this.velocity[id] = pack(velocity[2 * id] / metresASecond, velocity[2 * id + 1] / metresASecond);
		this.changes[id] |= moved;
	}

	update(id: number, mover: Mover, changes = this.changes[id]): void {
		if (changes & moved) {
			mover.xy = pack(this.expected[2 * id] / positionStep, this.expected[2 * id + 1] / positionStep);
			mover.velocity = this.velocity[id];
		}
		if (changes & hurt) {
			mover.health = this.health[id];
		}
	}

	fill(id: number, mover: Mover): void {
		this.update(id, mover, moved | hurt);
	}
}

/** Returns the coordinate nearest to the camera's whose steps have these low 16 bits. */
function unwrap(bits: number, camera: number): number {
	const cameraSteps = Math.round(camera / positionStep);
	return (cameraSteps + int16(bits - cameraSteps)) * positionStep;
}

/** The client counts ticks by its packets, of which it gets one a tick. Of the truth it knows only its own camera. */
function read(crowd: Crowd, viewer: number, decoder: Decoder): Reader<Mover> {
	const camera = crowd.viewers.at.subarray(2 * viewer, 2 * viewer + 2);
	const legStarts = new WeakMap<object, number>();
	let tick = 0;
	getRawChangesCallback(decoder, (changes) => {
		for (const { ref, field } of changes) {
			if (field === "xy" || field === "velocity") legStarts.set(ref, tick);
		}
	});
	return {
		decode(packet) {
			tick++;
			decoder.decode(packet);
		},
		pose(mover) {
			const age = tick - (legStarts.get(mover) ?? Number.NaN);
			const dx = (mover.velocity >> 16) * velocityStep * age;
			const dy = int16(mover.velocity) * velocityStep * age;
			return {
				x: unwrap(mover.xy >> 16, camera[0] - dx) + dx,
				y: unwrap(mover.xy, camera[1] - dy) + dy,
			};
		},
	};
}

export const reckoning: Model<Mover> = {
	entity: Mover,
	publish: (crowd) => new PublishedLegs(crowd),
	read,
};
