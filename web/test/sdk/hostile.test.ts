import { expect, test } from "vitest";
import { Writer } from "../../src/wire/bits.js";
import { type Game, Observer } from "./game.js";
import { bytes, golden } from "./golden.js";
import {
	exampleTypes,
	fingerprintOf,
	firstFrame,
	frame,
	gap,
	hex,
	run,
	Script,
	unplaced,
	welcome,
	withTemplate,
} from "./script.js";

const component = (...fields: object[]) => [{ name: "T", kind: "component", fields }];
const field = (form: object) => component({ name: "F", ...form });
const bool = { type: "bool" };
const nest = (depth: number): object => (depth ? { type: "struct", fields: [{ name: "F", ...nest(depth - 1) }] } : bool);

/** Starts a frame that defines the template 0, and in which an entity enters with a Set of part 0. */
const enteringWithSet = () =>
	unplaced(run(withTemplate(), 6, 1), 1, 1)
		.bits(1, 1)
		.bits(0, 2)
		.uint(0, 0);

/** Returns a frame in which a thousand alike entities enter, with ids and handles from `first`. */
function thousand(first: number): Writer {
	const w = unplaced(run(frame(1), 6, 1000), first, first).bits(0, 1);
	for (let i = 1; i < 1000; i++) gap(w, 1).bits(1, 1);
	return w;
}

const [schema, admission] = welcome();
const entries = (key: object) => ({
	type: "struct",
	fields: [
		{ name: "Key", ...key },
		{ name: "Value", ...bool },
	],
});

test.each<[string, Uint8Array[]]>([
	["no JSON", [schema, hex("01 7b")]],
	["no JSON in the schema", [hex("0d 7b"), admission]],
	["no schema before it", [admission]],
	["two schemas", [schema, schema, admission]],
	["another message", [schema, firstFrame]],
	["a tick rate of 0", welcome([], { tickRate: 0 })],
	["a scale that is text", welcome([], { scale: "1" })],
	["no bands", welcome([], { bands: [] })],
	["a step of 0", welcome([], { bands: [{ moving: 500, resting: 100, velocity: [0, 1, 1] }] })],
	["a token of zeros", welcome([], { token: "AAAAAAAAAAAAAAAAAAAAAA==" })],
	["no pose types", [new TextEncoder().encode('\x0d{"types":[]}'), admission]],
	["a name twice", welcome([...exampleTypes, ...exampleTypes])],
	["a former name that is in use", welcome([...exampleTypes, { name: "T", was: ["Boom"], kind: "event", fields: [] }])],
	["a default out of range", welcome(field({ type: "int", min: "0", max: "1", default: "2" }))],
	["a default for a list", welcome(field({ type: "list", len: 1, of: bool, default: "true" }))],
	["a map of bools", welcome(field({ type: "map", len: 1, of: entries(bool) }))],
	["a map without keys", welcome(field({ type: "map", len: 1, of: bool }))],
	["an entity without bits", welcome(field({ type: "entity" }))],
	["an unknown form", welcome(field({ type: "constructor" }))],
	["an unknown key", welcome(field({ ...bool, len: 1 }))],
	["an empty range", welcome(field({ type: "int", min: "2", max: "1" }))],
	["a struct without fields", welcome(field({ type: "struct", fields: [] }))],
	["deep nesting", welcome(field(nest(16)))],
	["a huge array", welcome(field({ type: "array", len: 1 << 20, of: { type: "array", len: 1 << 20, of: bool } }))],
	["17 scopes", welcome(component(...Array.from({ length: 16 }, (_, i) => ({ name: `F${i}`, ...bool, to: `g${i}` }))))],
	["over 4 KiB", welcome([], { more: "x".repeat(4096) })],
	["a schema of over a mebibyte", welcome(field({ type: "string", len: 1 << 21, default: "x".repeat(1 << 20) }))],
])("a welcome with %s is malformed", async (_, message) => {
	const c = new Script().say(message).update();
	await expect(c.ready()).rejects.toMatchObject({ cause: "malformed" });
});

test.each<[string, RegExp, (s: Script) => unknown]>([
	["an empty packet", /1 to 65,536/, (s) => s.packet(new Uint8Array())],
	["an unknown packet", /begins with 32/, (s) => s.packet(hex("20"))],
	["an acknowledgement of nothing", /not sent/, (s) => s.packet(hex("10 63 00 00"))],
	["a segment cut short", /ends inside/, (s) => s.packet(hex("00 03 00 c0 05 01"))],
	["a segment past the window", /window/, (s) => s.packet(hex("00 03 04 c0 01 01"))],
	["a segment out of place", /out of place/, (s) => s.packet(hex("00 03 00 80 01 01"))],
	["a message without end", /16 MiB/, (s) => s.say(new Uint8Array((16 << 20) + 1))],
	["a second welcome", /begins with 1$/, (s) => s.say(admission)],
	["a second schema", /begins with 13/, (s) => s.say(schema)],
	["a long pong", /pong/, (s) => s.say(hex("03 00 00"))],
	["an answer to no input", /input 5/, (s) => s.say(hex("09 01 05 00"))],
	["a tick that goes back", /tick 0/, (s) => s.say(frame(0))],
	["a number of 65 bits", /64 bits/, (s) => s.say(hex("72 00 00 00 00 00 00 00 00 00"))],
	["a run longer than its frame", /ends inside/, (s) => s.say(run(frame(2), 4, 2 ** 50))],
	["an entity that enters twice", /free id/, (s) => s.say(unplaced(run(frame(2), 6, 1), 1, 2).bits(0, 1))],
	["a handle that is in use", /handle 1,/, (s) => s.say(unplaced(run(frame(2), 6, 1), 2, 1).bits(0, 1))],
	["a handle past the limit", /handle 8388609/, (s) => s.say(unplaced(run(frame(2), 6, 1), 2, 2 ** 23 + 1).bits(0, 1))],
	[
		"a frame of endless entries",
		/too many records/,
		(s) => {
			const w = unplaced(run(frame(2), 6, 1), 2, 2);
			for (let i = 0; i < 9000; i++) w.bits(1, 1).bits(0, 2).uint(3, 0);
			s.say(w);
		},
	],
])("%s is malformed", (_, text, misbehave) => {
	const script = new Script().say(welcome(), firstFrame);
	expect(script.update().state).toBe("connected");
	misbehave(script);
	const c = script.update();
	expect([c.state, c.ended?.cause, c.count]).toEqual(["ended", "malformed", 1]);
	expect(c.ended?.text).toMatch(text);
	expect([...(script.sent.at(-1) ?? [])].slice(0, 2)).toEqual([0x42, 5]);
});

test("a few bits cannot stand for more memory than the limit", () => {
	const script = new Script({ maxMemory: 8 << 20 }).say(welcome(field({ type: "list", len: 1 << 20, of: nest(14) })));
	const w = enteringWithSet().uint(1e6, 3).bytes(new Uint8Array(125_001));
	expect(script.say(w).update().ended?.message).toMatch(/malformed.*maxMemory/);
});

test("entities without end stop at the limit on memory", () => {
	const script = new Script({ maxMemory: 8 << 20 }).say(welcome(), withTemplate());
	for (let first = 1; first < 100_000; first += 1000) script.say(thousand(first));
	const c = script.update();
	expect(c.ended?.message).toMatch(/malformed.*maxMemory/);
	expect(c.count).toBeGreaterThan(5000);
	expect(c.count).toBeLessThan(20_000);
});

test("by default, a few thousand entities cannot take hundreds of megabytes", () => {
	const fields = Array.from({ length: 64 }, (_, i) => ({ name: `F${i}`, type: "array", len: 16, of: bool }));
	const types = ["A", "B", "C", "D"].map((name) => ({ name, kind: "component", fields }));
	const defaults = run(frame(1), 5, 1, 0).uint(0, 3).bits(0, 1);
	for (let part = 0; part < 4; part++) defaults.bits(1, 1).bits(part, 3).uint(0, 0).bytes(new Uint8Array(128));
	const script = new Script().say(welcome(types), defaults.bits(0, 1));
	for (let first = 1; first < 10_000; first += 1000) script.say(thousand(first));
	// Each row takes 32 kB.
	const c = script.update();
	expect(c.ended?.message).toMatch(/malformed.*maxMemory/);
	expect(c.count).toBe(4096);
});

test("by default, there is room for a million plain entities", () => {
	const script = new Script().say(welcome(), withTemplate());
	for (let first = 1; first < 1_000_000; first += 1000) script.say(thousand(first));
	const c = script.update();
	expect([c.ended, c.count]).toEqual([undefined, 1_000_000]);
});

test("the table of handles counts as memory", () => {
	const script = new Script({ maxMemory: 8 << 20 }).say(welcome());
	const c = script.say(unplaced(run(withTemplate(), 6, 1), 1, 2 ** 23).bits(0, 1)).update();
	expect(c.ended?.message).toMatch(/malformed.*maxMemory/);
});

test("a parcel counts as memory until the next begins", () => {
	const piece = (first: number) => run(frame(1), 11, 1, 0).bits(first, 1).uint(50_000, 3).bytes(new Uint8Array(50_000));
	const script = new Script({ maxMemory: 1 << 20 }).say(welcome());
	for (let i = 0; i < 30; i++) script.say(piece(1));
	expect(script.update().ended).toBeUndefined();
	for (let i = 0; i < 30; i++) script.say(piece(0));
	expect(script.update().ended?.message).toMatch(/malformed.*maxMemory/);
});

test("encodings count as memory while they are kept, even of a field that the page lacks", () => {
	const served = field({ type: "list", len: 1 << 20, of: bool });
	const script = new Script({ maxMemory: 1 << 20, fingerprint: fingerprintOf(component()) }).say(welcome(served), withTemplate());
	const enter = (id: number) =>
		unplaced(run(frame(1), 6, 1), id, id)
			.bits(1, 1)
			.bits(0, 2)
			.uint(0, 0)
			.uint(400_000, 3)
			.bytes(new Uint8Array(50_000))
			.bits(0, 1);
	for (let id = 1; id <= 30; id++) script.say(run(enter(id), 3, 1, id).bits(2, 2)).update();
	expect(script.client.ended).toBeUndefined();
	for (let id = 1; id <= 30; id++) script.say(enter(id));
	expect(script.update().ended?.message).toMatch(/malformed.*maxMemory/);
});

test("the memory of values that are gone is given back", () => {
	const script = new Script({ maxMemory: 1 << 20 }).say(welcome(field({ type: "string", len: 9000 })), withTemplate());
	for (let i = 0; i < 200; i++) {
		const w = unplaced(run(frame(1), 6, 1), 1, 1);
		w.bits(1, 1).bits(0, 2).uint(0, 0).uint(9000, 3).bytes(new Uint8Array(9000)).bits(0, 1);
		script.say(run(w, 3, 1, 1).bits(2, 2)).update();
	}
	expect(script.client.ended).toBeUndefined();
});

test("names such as __proto__ are like any other", () => {
	const inner = { type: "struct", fields: [{ name: "__proto__", type: "struct", fields: [{ name: "polluted", ...bool }] }] };
	const fields = [{ name: "__proto__", ...inner }];
	const types = [
		{ name: "__proto__", kind: "component", fields },
		{ name: "constructor", kind: "event", fields },
		{ name: "hasOwnProperty", kind: "command", fields },
	];
	const script = new Script().say(welcome(types));
	const c = script.update();
	const events: object[] = [];
	c.onEvent("constructor", (event) => events.push(event));
	const w = enteringWithSet().bits(0b01, 2);
	script.say(run(w, 9, 1, 0).uint(1, 3).bits(1, 1)).update();
	const json = '{"__proto__":{"__proto__":{"polluted":true}}}';
	expect([c.component("__proto__").get(0), ...events].map((value) => JSON.stringify(value))).toEqual([json, json]);
	expect(["polluted" in {}, "polluted" in events[0], c.declares("toString")]).toEqual([false, false, false]);
	expect(c.send("hasOwnProperty", JSON.parse(json))).toBe(1);
	expect(() => c.send("hasOwnProperty", {})).toThrow(RangeError);
});

test("noise in the packets of a real session never makes update throw", () => {
	const { frames, fingerprint } = golden<{ fingerprint: string; frames: { micros: number; in?: { data?: string }[] }[] }>(
		"session-extrapolated",
	);
	let seed = 1;
	const random = (n: number) => {
		seed = (seed * 48271) % 0x7fffffff;
		return seed % n;
	};
	const causes = new Set<string | undefined>();
	for (let round = 0; round < 40; round++) {
		const script = new Script<Game>({ fingerprint });
		const observer = new Observer(script.client);
		for (const { micros, in: packets = [] } of frames.slice(0, 100)) {
			for (const { data = "" } of packets) {
				// The recorded acknowledgements, with their one-byte ranges, are of what this client does not send.
				const whole = bytes(data);
				const packet = new Writer().bits(0, 8).bytes(whole.subarray(whole[0] ? 4 + 2 * (whole[0] & 15) : 1));
				if (script.client.count && random(20) === 0) packet.data[random(packet.length)] = random(256);
				script.packet(packet.take());
			}
			script.update(micros / 1000 - script.now);
		}
		expect(observer.summary().every(Number.isFinite)).toBe(true);
		causes.add(script.client.ended?.cause);
	}
	expect(causes).toContain("malformed");
});
