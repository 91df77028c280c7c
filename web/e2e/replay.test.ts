import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, findColour, frames, test, unreachable } from "./harness.js";

const version1 = join(import.meta.dirname, "../../replay/testdata/v1.replay");
const time = (page: Page) => () => page.textContent("[data-part=time]");
const toggle = (page: Page) => () => page.textContent("[data-part=toggle]");
const status = (page: Page) => () => page.evaluate(async () => (await fetch("replay")).json());

/** How far the runner, who has the third colour, is from the first post towards the second: 0 to 1. */
async function progress(page: Page): Promise<number> {
	const [start, runner, end] = await Promise.all([0xffb454, 0x7ee08a, 0xff7b9c].map((colour) => findColour(page, colour, 4)));
	return (runner.x - start.x) / (end.x - start.x);
}

test("a replay is paused, sought and sped up from the viewer", async ({ serve, open, folder }) => {
	const [track, file] = [join(folder, "run.csv"), join(folder, "<b>run.replay")];
	const rows = [0, 60].flatMap((t) => [`${t},a,500000,10`, `${t},b,${500000 + 20 * t},0`, `${t},c,500100,10`]);
	await writeFile(track, `t,id,x,y\n${rows.join("\n")}\n`);
	const game = await serve("./cmd/dunlin", "play", track, "--record", file);
	// Each second adds a block.
	for (let blocks = 0, size = 0; blocks < 6; blocks++) {
		await expect.poll(async () => (await stat(file)).size).toBeGreaterThan(size);
		size = (await stat(file)).size;
	}
	await game.stop();

	const page = await open(await serve("./cmd/dunlin", "replay", file, "--speed", "0.0625"));
	await expect.poll(() => page.textContent("#count")).toBe("3 entities");
	expect(await page.textContent("h1")).toBe("<b>run.replay");
	await expect.poll(toggle(page)).toBe("Pause");
	expect(await page.isVisible("[data-part=notice]")).toBe(false);
	await page.click("[data-part=toggle]");
	await expect.poll(status(page)).toMatchObject({ paused: true, speed: 0.0625 });

	for (const seconds of [4, 1]) {
		await page.fill("[data-part=position]", String(seconds));
		await expect.poll(time(page)).toContain(`0:0${seconds}.0 of`);
		await expect.poll(() => progress(page)).toBeCloseTo(seconds / 5, 1);
	}
	await frames(page, 30);
	expect(await progress(page)).toBeCloseTo(0.2, 1);

	await page.selectOption("[data-part=speed]", "16");
	await page.focus("[data-part=position]");
	await page.keyboard.press("Space");
	await expect.poll(toggle(page)).toBe("Again");
	const end = await status(page)();
	expect(end).toMatchObject({ speed: 16, paused: false, time: end.length });
	await expect.poll(() => progress(page)).toBeCloseTo(end.length / 5, 1);

	await page.selectOption("[data-part=speed]", "0.0625");
	await page.click("[data-part=toggle]");
	await expect.poll(toggle(page)).toBe("Pause");
	await expect.poll(() => progress(page)).toBeLessThan(0.4);
});

test("a replay's keys work after a click on Fit, its clock keeps up at 16×, and its controls end with the server", async ({
	serve,
	open,
}) => {
	const server = await serve("./cmd/dunlin", "replay", version1, "--speed", "0.0625");
	const page = await open(server, { expected: unreachable });
	await expect.poll(toggle(page)).toBe("Pause");
	await page.click("#fit");
	await page.keyboard.press("Space");
	await expect.poll(status(page)).toMatchObject({ paused: true });

	// With no more answers, only a clock that runs by itself can get to the end.
	await page.selectOption("[data-part=speed]", "16");
	await expect.poll(status(page)).toMatchObject({ speed: 16 });
	await page.route("**/replay", () => {});
	await page.keyboard.press("Space");
	await expect.poll(time(page)).toMatch(/^(\S+) of \1$/);

	await server.stop();
	await expect.poll(() => page.isDisabled("[data-part=toggle]")).toBe(true);
	await page.getByText("The server has stopped").waitFor();
});

test("the viewer says that a file is cut short and damaged, and plays the rest", async ({ serve, open, folder }) => {
	const bytes = await readFile(version1);
	bytes[bytes.indexOf("DNLBF", bytes.indexOf("DNLBF") + 1) + 40] ^= 1;
	await writeFile(join(folder, "cut.replay"), bytes.subarray(0, -50));
	const page = await open(await serve("./cmd/dunlin", "replay", join(folder, "cut.replay"), "--speed", "4"));
	await expect.poll(toggle(page)).toBe("Again");
	expect(await page.textContent("[data-part=notice]")).toMatch(/cut short.* damaged at byte \d+, 1\.05 s in: .*checksum/);
	expect(await page.textContent("#count")).toBe("10 entities");
	expect(await time(page)()).toBe("0:04.0 of 0:04.0");
});
