import { expect, findColour, test } from "./harness.js";

const [own, enemy] = [0x6cc4ff, 0xff5a4f];

/** Returns the pixel that shows a place, on a page of 840 by 448. */
const pixel = (x: number, y: number): [number, number] => [7 * x, 448 - 7 * y];

test("the tutorial's soldiers march up the ramp to a click, and find the bandits", async ({ serve, open }) => {
	const page = await open(await serve("./examples/tutorial"), { width: 840, height: 448 });
	const pixels = async (colour: number) => (await findColour(page, colour, 8)).count;
	await expect.poll(() => pixels(own)).toBeGreaterThan(300);
	expect(await pixels(enemy)).toBe(0);
	const lit = await findColour(page, 0x5d8547, 2);
	expect(lit.right, "the fog begins where sight ends").toBeLessThan(pixel(44, 0)[0]);

	await page.mouse.move(...pixel(5, 50));
	await page.mouse.down();
	await page.mouse.move(...pixel(25, 30));
	await page.mouse.up();
	await expect.poll(() => page.textContent("output")).toContain("30 chosen");

	await page.mouse.click(...pixel(60, 46));
	await expect.poll(() => pixels(enemy)).toBeGreaterThan(50);
});
