import { expect, test } from "vitest";
import type { Writer } from "../../src/wire/bits.js";
import { type Game, Observer } from "./game.js";
import { bytes, difference, golden } from "./golden.js";
import { firstFrame, frame, hex, run, Script, welcome } from "./script.js";

/** Returns the messages up to one, in which a bit is flipped. */
function flipped(messages: string[], index: number, bit: number): Uint8Array[] {
	const copies = messages.slice(0, index + 1).map(bytes);
	copies[index][bit >> 3] ^= 1 << (bit & 7);
	return copies;
}

test("a frame with a flipped bit means what it does to the Go client", () => {
	const vectors = golden<{ fingerprint: string; messages: string[]; flips: [number, number, number[] | null][] }>("frames");
	let malformed = 0;
	for (const [index, bit, want] of vectors.flips) {
		const script = new Script<Game>({ fingerprint: vectors.fingerprint });
		const observer = new Observer(script.client);
		const c = script.say(flipped(vectors.messages, index, bit)).update();
		const where = `bit ${bit} of message ${index}: ${c.ended}`;
		expect(c.ended?.cause, where).toBe(want ? undefined : "malformed");
		if (want) expect(difference([...observer.summary(), observer.told.length], want, 0.001), where).toBe("");
		else malformed++;
		c.close();
	}
	expect(malformed).toBeGreaterThan(100);
	expect(malformed).toBeLessThan(400);
});

const records = golden<{
	messages: string[];
	clients: { name: string; fingerprint: string; flips: [number, number, object | null][] }[];
}>("records");

test.each(records.clients)("each flipped bit of handles, edits and parcels means what it does to Go, with $name", (vectors) => {
	let malformed = 0;
	for (const [index, bit, want] of vectors.flips) {
		const c = new Script({ fingerprint: vectors.fingerprint }).say(flipped(records.messages, index, bit)).update();
		const where = `bit ${bit} of message ${index}: ${c.ended}`;
		expect(c.ended?.cause, where).toBe(want ? undefined : "malformed");
		const valueAt = (row: number, name: string) => (vectors.fingerprint.includes(name) && c.component(name).get(row)) || null;
		const describe = (row: number) => [c.truePositions[3 * row], valueAt(row, "Bag"), valueAt(row, "Health")];
		const held = Object.fromEntries(Array.from({ length: c.count }, (_, row) => [c.ids[row], describe(row)]));
		if (want) expect(difference(held, want, 0.001), where).toBe("");
		else malformed++;
		c.close();
	}
	expect(malformed / vectors.flips.length).toBeGreaterThan(0.2);
	expect(malformed / vectors.flips.length).toBeLessThan(0.8);
});

test("the example of docs/reference/wire-frames.md says what the page does", () => {
	const script = new Script();
	const told: unknown[] = [];
	const first = hex("72 03 00 50 19 00 00 02 00 c0 a4 ca 14 4b 93 23 93 64 58 44 0f ad 05 03 59 2c 09 32 00");
	const c = script.say(welcome(), first).update();
	c.onEvent("Boom", (event, source, time) => told.push([event, source, time]));
	c.onRemove((row, reason) => told.push([c.ids[row], reason]));
	const hp = c.component("Health").field("HP");
	expect([c.count, c.template(0), hp.data[0], ...c.positions.subarray(0, 3)]).toEqual([1, "bird", 100, 3, 4, 0]);
	script.say(hex("32 03 a2 08 22 11 01")).update();
	expect(c.route(0)).toMatchObject([{ start: 0.15, x: 3.1024, y: 4, vx: 2.016, vy: 0 }]);
	script.say(hex("32 08 b0 c8 2e"), hex("32 09 b2 8c 03"), hex("32 0c 29 15")).update();
	expect(c.route(0)).toMatchObject([{ start: 0.6, x: 4.0096, y: 4.0768, vx: 2.016, vy: 0.128 }]);
	script.say(hex("32 0e a2 38 bb 00")).update();
	expect([hp.data[0], c.truePositions[0]]).toEqual([93, 4.1]);
	script.say(hex("32 28 a6 28")).update();
	expect([c.count, told]).toEqual([
		0,
		[
			[{ N: 7 }, -1, 0.45],
			[1_234_567, "destroyed"],
		],
	]);
});

test("a correction that arrives early is drawn at once, and dropped if the stream passes it by", () => {
	const script = new Script().say(welcome(), firstFrame);
	const c = script.update();
	// The example's correction of tick 3, as segment 9.
	script.packet(hex("00 09 00 c0 07 32 03 a2 08 22 11 01")).update();
	expect(c.route(0)).toMatchObject([{ vx: 2.016 }]);
	expect(c.truePositions[0]).toBe(3.1024);
	script.say(frame(3)).update();
	expect([c.truePositions[0], c.ended]).toEqual([3, undefined]);
});

test("a correction that does not turn carries the heading on, on its grid of 16", () => {
	const still = (w: Writer) => w.uint(0, 3).uint(0, 3);
	// At rest, with the heading 0 and a turn of 5 a tick, and five ticks later at rest alone.
	const turning = run(frame(2), 1, 1, 1).bits(0b10111, 5).bits(0, 12).bits(1, 1).uint(10, 9);
	const carried = run(frame(7), 1, 1, 1).bits(0b011, 3);
	const c = new Script().say(welcome(), firstFrame, still(turning), still(carried)).update();
	expect((c.route(0)[0].heading * 32768) / Math.PI).toBeCloseTo(32);
});
