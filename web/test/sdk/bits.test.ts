import { expect, test } from "vitest";
import { bitsAt, sameBits, Writer } from "../../src/wire/bits.js";

test("bits are copied and compared between any two places", () => {
	let seed = 1;
	const random = (n: number) => {
		seed = (seed * 48271) % 0x7fffffff;
		return seed % n;
	};
	const source = Uint8Array.from({ length: 6000 }, () => random(256));
	for (let round = 0; round < 500; round++) {
		const [from, at, length] = [random(24), random(24), 1 + random(round % 25 ? 100 : 47_000)];
		const copy = new Writer().bits(2 ** at - 1, at).copy(source, from, from + length);
		const bitByBit = new Writer().bits(2 ** at - 1, at);
		for (let i = 0; i < length; i++) bitByBit.bits(bitsAt(source, from + i, 1), 1);
		const same = sameBits(source, from, copy.data, at, length);
		expect([copy.pos, copy.holds(bitByBit.take()), same], `round ${round}`).toEqual([at + length, true, true]);

		const flipped = at + [0, length - 1, random(length)][round % 3];
		copy.data[flipped >> 3] ^= 1 << (flipped & 7);
		expect(sameBits(source, from, copy.data, at, length), `round ${round}`).toBe(false);
	}
});
