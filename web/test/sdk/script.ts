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

/** The types of the example in docs/reference/wire-frames.md. */
export const exampleTypes = [
	{ name: "Boom", kind: "event", fields: [{ name: "N", ...byte }] },
	{ name: "Health", kind: "component", fields: [{ name: "HP", ...byte }] },
];

/** The example's first frame, in which a bird enters with the handle 1, but here with the id 1 too. */
export const firstFrame = hex("72 03 00 50 19 00 00 02 00 c0 a4 ca 14 4b 93 23 93 64 58 11 03 59 2c 09 32 00");

const describe = (types: object[]) => JSON.stringify({ types: [...types, ...poseTypes] });

/** Returns the option that `dunlin gen ts` would write for some types. */
export function fingerprintOf(types: object[]): string {
	return `0123456789abcdef${describe(types)}`;
}

/** Returns a server's first two messages: its schema and its welcome. */
export function welcome(types: object[] = exampleTypes, changes: object = {}): Uint8Array[] {
	const json = JSON.stringify({
		tickRate: 20,
		scale: 10000,
		bands: [{ moving: 500, resting: 100, velocity: [63, 16, 2] }],
		token: "AQEBAQEBAQEBAQEBAQEBAQ==",
		graceMs: 30000,
		maxCommand: 2000,
		...changes,
	});
	return [`\x0d${describe(types)}`, `\x01${json}`].map((text) => new Uint8Array(Buffer.from(text)));
}

/** Starts the last frame of a tick. */
export function frame(tick: number): Writer {
	return new Writer().bits(0x72, 8).uint(tick, 16);
}

/** Appends one between subjects, in the order 0. */
export function gap(w: Writer, size: number): Writer {
	return size < 9 ? w.bits(1 << size, size + 1) : w.bits(0, 9).uint(size - 9, 8);
}

/** Starts a run of the order 0, and with a subject also its first record. */
export function run(w: Writer, kind: number, records: number, subject?: number): Writer {
	w.bits(kind << 1, 5)
		.uint(records - 1, 1)
		.uint(0, 2);
	return subject === undefined ? w : gap(w, subject);
}

/** Starts a frame that defines the template 0, without defaults. */
export function withTemplate(): Writer {
	return run(frame(1), 5, 1, 0).uint(0, 3).bits(0, 2);
}

/** Appends an enter of the template 0 without a position, up to its flag `differs`. */
export function unplaced(w: Writer, idGap: number, handle: number): Writer {
	return gap(w, idGap).bits(0, 3).uint(handle, 7).uint(0, 0).bits(2, 2);
}

/** Starts a frame with one entry for the handle 1, up to the end of its op. */
export function entry(part: number, op: number, partBits = 2): Writer {
	return run(frame(2), 8, 1, 1).bits(part, partBits).uint(op, 0);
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

	/** Returns whether the client has sent a message that fits one segment. */
	hasSent(message: Uint8Array): boolean {
		const segment = Buffer.from(new Writer().bits(0xc0, 8).uvarint(message.length).bytes(message).take());
		return this.sent.some((packet) => Buffer.from(packet).includes(segment));
	}

	packet(data: Uint8Array | Error): this {
		this.arrived.push(data instanceof Error ? data : { data });
		return this;
	}

	/** Puts messages in the stream. */
	say(...messages: (Uint8Array | Uint8Array[] | Writer)[]): this {
		for (const given of messages.flat()) {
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
