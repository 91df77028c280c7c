import { expect, test } from "vitest";
import { Governor } from "./detail.js";

/** Returns the level in each frame of five minutes, on a machine that takes so many milliseconds at each level. */
function run(costs: number[], pause = 0): number[] {
	const governor = new Governor();
	const levels: number[] = [];
	for (let time = 0; time < 300; ) {
		const seconds = (costs[governor.level] + (levels.length % 500 === 499 ? pause : 0)) / 1000;
		governor.frame(seconds);
		time += seconds;
		levels.push(governor.level);
	}
	return levels;
}

test("a slow machine ends with the least detail, and a quick one with the most", () => {
	expect(run([90, 150, 400, 900]).at(-1)).toBe(0);
	expect(run([16, 16, 16, 16]).at(-1)).toBe(3);
});

test("pauses cost no detail", () => {
	const levels = run([16, 16, 16, 16], 5000);
	expect(levels).toEqual(levels.toSorted());
});

test("a level that does not hold is seldom tried", () => {
	const levels = run([16, 16, 16, 80]);
	expect(levels.filter((level, i) => level === 3 && levels[i - 1] === 2).length).toBeLessThan(7);
});
