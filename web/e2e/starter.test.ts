import { expect, findColour, test } from "./harness.js";

test("a shark of the starter game swims to a click, eats, and is seen by another player", async ({ serve, open }) => {
	const server = await serve("./examples/starter");
	const [mine, other] = [await open(server), await open(server)];
	await expect.poll(() => mine.textContent("output")).toMatch(/Fish eaten/);
	await mine.mouse.click(300, 150);
	for (const [page, colour] of [
		[mine, 0xffc247],
		[other, 0xff6b6b],
	] as const) {
		const offset = async () => {
			const { x, y } = await findColour(page, colour);
			return Math.hypot(x - 300, y - 150);
		};
		await expect.poll(offset).toBeLessThan(6);
	}
	await expect.poll(() => mine.textContent("output")).toMatch(/Fish eaten: [1-9]/);
});

test("a reload is the same shark, and leaves no ghost", async ({ serve, open }) => {
	const page = await open(await serve("./examples/starter"));
	await expect.poll(() => page.textContent("output")).toMatch(/Fish eaten/);
	await page.mouse.click(300, 150);
	const miss = async () => {
		const { x, y } = await findColour(page, 0xffc247);
		return Math.hypot(x - 300, y - 150);
	};
	await expect.poll(miss).toBeLessThan(6);
	await page.reload();
	await expect.poll(miss).toBeLessThan(6);
	expect((await findColour(page, 0xff6b6b)).count).toBe(0);
});
