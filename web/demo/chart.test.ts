import { expect, test } from "vitest";
import { Shore } from "./chart.js";

const shore = (isLand: (x: number, y: number) => boolean) =>
	new Shore(
		128,
		64,
		Array.from({ length: 64 * 64 }, (_, i) => isLand(2 * (i % 64) + 1, 2 * Math.floor(i / 64) + 1)),
	);

test("distances to a round island are right to about a cell", () => {
	const truth = (x: number, y: number) => Math.hypot(x - 50, y - 70) - 25;
	const island = shore((x, y) => truth(x, y) < 0);
	for (let x = 1; x < 128; x += 6)
		for (let y = 1; y < 128; y += 6) expect(Math.abs(island.at(x, y) - truth(x, y))).toBeLessThan(3);
});

test("a wall of one cell stays", () => {
	const wall = shore((x) => x === 61);
	expect([59, 61, 63].map((x) => wall.at(x, 50) < 0)).toEqual([false, true, false]);
});
