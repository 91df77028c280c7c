import { type AnyGame, Client, type Game, type Options, type Packet } from "dunlin";
import { onTestFinished } from "vitest";
import { Writer } from "../../src/wire/bits.js";

export function hex(text: string): Uint8Array {
	return new Uint8Array(Buffer.from(text.replaceAll(" ", ""), "hex"));
}

const byte = { type: "int", min: "0", max: "255" };
const axes = ["X", "Y", "Z"].map((name) => ({ name, type: "float", bits: 32 }));
const poseTypes = [
	{ name: "motion.Rotation", kind: "component", fields: [{ name: "Quat", type: "quat", bits: 12 }] },
	{ name: "motion.Scale", kind: "component", fields: [{ name: "Factor", type: "struct", fields: axes }] },
];

/** The types of the example in docs/wire-frames.md. */
export const exampleTypes = [
	{ name: "Boom", kind: "event", fields: [{ name: "N", ...byte }] },
	{ name: "Health", kind: "component", fields: [{ name: "HP", ...byte }] },
];

/** The example's first frame, in which a bird enters as entity 1. */
export const firstFrame = hex("72 03 00 28 30 00 00 04 00 80 a9 02 53 2c 4d 8e 4c 92 b1 c2 59 2c 09 32 00");

export function welcome(types: object[] = exampleTypes, changes: object = {}): Uint8Array {
	const json = JSON.stringify({
		tickRate: 20,
		scale: 10000,
		bands: [{ moving: 500, resting: 100, velocity: [63, 16, 2] }],
		schema: { types: [...types, ...poseTypes] },
		token: "AQEBAQEBAQEBAQEBAQEBAQ==",
		graceMs: 30000,
		maxCommand: 2000,
		...changes,
	});
	return new Uint8Array(Buffer.from(`\x01${json}`));
}

/** Starts the last frame of a tick. */
export function frame(tick: number): Writer {
	return new Writer().bits(0x72, 8).uint(tick, 16);
}

/** Starts a run whose ids are written as uint(0). */
export function run(w: Writer, kind: number, records: number): Writer {
	return w
		.bits(kind, 4)
		.uint(records - 1, 1)
		.bits(0, 5);
}

/** A client, and a server that says whatever a test likes. */
export class Script<G extends Game = AnyGame> {
	readonly client: Client<G>;
	readonly sent: Uint8Array[] = [];
	now = 0;
	dials = 0;
	/** Says what kind of connection the next dial makes. */
	reliable = true;
	wake = () => {};
	private readonly arrived: (Packet | Error)[] = [];
	private segments = 0;

	constructor(options: Options = {}) {
		const dial = (wake: () => void) => {
			this.dials++;
			this.wake = wake;
			const send = (data: Uint8Array) => this.sent.push(data) > 0;
			return { reliable: this.reliable, maxPayload: 65536, send, receive: () => this.arrived.shift(), close() {} };
		};
		this.client = new Client<G>({ dial }, { clock: () => this.now, ...options });
		onTestFinished(() => this.client.close());
	}

	packet(data: Uint8Array | Error): this {
		this.arrived.push(data instanceof Error ? data : { data });
		return this;
	}

	/** Puts messages in the stream. */
	say(...messages: (Uint8Array | Writer)[]): this {
		for (const given of messages) {
			const message = given instanceof Writer ? given.take() : given;
			for (let from = 0; from < message.length; from += 1024) {
				const data = message.subarray(from, from + 1024);
				const marks = (from ? 0 : 1 << 22) | (from + 1024 >= message.length ? 1 << 23 : 0);
				const w = new Writer().bits(0, 8).bits(this.segments++ | marks, 24);
				this.packet(w.uvarint(data.length).bytes(data).take());
			}
		}
		return this;
	}

	/** Lets time pass, and updates until all has been read. */
	update(milliseconds = 0): Client<G> {
		this.now += milliseconds;
		do this.client.update(this.now);
		while (this.arrived.length && !this.client.ended);
		return this.client;
	}
}
