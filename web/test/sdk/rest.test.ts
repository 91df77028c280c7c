import { expect, test } from "vitest";
import { Writer } from "../../src/wire/bits.js";
import { firstFrame, frame, hex, Script, welcome } from "./script.js";

const rest = (ms: number) => new Writer().bits(15, 8).varint(1000 * ms);
const birdFlies = hex("32 03 a2 08 22 11 01");
const pong = () => new Writer().bits(3, 8).varint(0);

/** Returns a script whose client has joined, and whose stream has begun to rest at 2 s, which is tick 40. */
function resting(options = {}): Script {
	const script = new Script(options);
	script.update();
	script.now = 200;
	script.say(welcome(), firstFrame, birdFlies, pong()).update();
	while (script.now < 1950) script.say(frame(script.now / 50 + 1)).update(50);
	script.sent.length = 0;
	script.say(frame(40), rest(2500)).update(50);
	return script;
}

/** Lets time pass in frames, and returns the times at which the client sent something. */
function run(script: Script, milliseconds: number): number[] {
	const times: number[] = [];
	for (const end = script.now + milliseconds; script.now < end; ) {
		script.sent.length = 0;
		script.update(10);
		if (script.sent.length) times.push(script.now);
	}
	return times;
}

test("a rest is answered by one packet, and then by none until a frame is late", () => {
	const script = resting();
	expect(script.sent.length).toBe(1);
	expect(run(script, 4000)).toEqual([5340]);
	expect(script.client.state).toBe("connected");
});

test("a client with a short timeout asks for a frame in time", () => {
	expect(run(resting({ timeout: 1500 }), 1000)).toEqual([2500, 3000]);
});

test("a frame ends a rest, and pings go on as before", () => {
	const script = resting();
	run(script, 1000);
	script.say(frame(60));
	expect(run(script, 1100)).toEqual([3010, 3510, 4010]);
});

test("legs are followed all through a rest, and only a little beyond it", () => {
	const script = resting();
	const place = () => script.client.positions[0];
	const movesIn = (milliseconds: number) => {
		const before = place();
		run(script, milliseconds);
		return Math.abs(place() - before) > 1e-3;
	};
	run(script, 2400);
	expect(movesIn(100)).toBe(true);
	run(script, 3000);
	expect(movesIn(100)).toBe(false);
});

test.each([249, 2501, -1000])("a rest of %d ms is malformed", (span) => {
	const script = resting();
	expect(script.say(rest(span)).update().ended?.cause).toBe("malformed");
});
