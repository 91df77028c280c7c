import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { inFirefox } from "./browsers.js";
import { built } from "./build.js";
import { hand } from "./hand.js";
import { expect, findColour, frames, test } from "./harness.js";
import { root, run } from "./program.js";

/** Returns a function that gives the number which a pattern finds in a page's status line. */
const figure = (page: Page, pattern: RegExp) => async () => Number((await page.textContent("output"))?.match(pattern)?.[1]);

test("the first scene shows a flock that moves, near as meshes and far as points", async ({ serve, open }) => {
	const page = await open(await serve("./examples/browser"));
	const points = () => findColour(page, 0x3d3560, 2);
	await expect.poll(async () => (await points()).count).toBeGreaterThan(200);
	const before = await points();
	await expect.poll(points).not.toEqual(before);
	const meshes = await findColour(page, 0x14122b, 2);
	expect(meshes.count).toBeGreaterThan(200);
	expect(meshes.y, "overhead").toBeLessThan(before.y - 20);
});

test("the hero runs as the server would have it, and is seen by another player", async ({ serve, open }) => {
	const server = await serve("./examples/hero");
	const page = await open(server);
	const x = figure(page, /at (-?[\d.]+)/);
	await expect.poll(x).toBe(0);
	await page.keyboard.down("KeyD");
	await expect.poll(x).toBeGreaterThan(6);
	await page.keyboard.up("KeyD");
	// A step that differed from the server's would be corrected in every tick. A stalled machine may cost a few.
	expect(await figure(page, /(\d+) corrections/)()).toBeLessThan(8);

	const other = await open(server);
	const pixelsPerMetre = 500 / 44;
	const apart = async () => Math.abs(((await findColour(other, 0x5cc8ff)).x - 400) / pixelsPerMetre - (await x()));
	await expect.poll(apart).toBeLessThan(0.5);
});

test("the hero answers a key while the server cannot", async ({ serve, open }) => {
	let deaf = false;
	const page = await open(await serve("./examples/hero"), {
		prepare: (page) =>
			page.routeWebSocket(/./, (socket) => {
				const server = socket.connectToServer();
				socket.onMessage((message) => deaf || server.send(message));
			}),
	});
	const y = figure(page, /, (-?[\d.]+)/);
	await expect.poll(y).toBe(0);
	await page.keyboard.down("ArrowUp");
	await expect.poll(y).toBeGreaterThan(0);
	deaf = true;
	const from = await y();
	await expect.poll(y, { timeout: 8000 }).toBeGreaterThan(from + 2);
});

test("the hero shoots a zombie, which counts for it alone", async ({ serve, open }) => {
	const server = await serve("./examples/hero");
	const page = await open(server);
	const other = await open(server);
	for (const tab of [page, other]) await expect.poll(figure(tab, /(\d+) shot/)).toBe(0);
	// A line that lies nearly along a lane is sure to be crossed.
	const shoot = () => page.mouse.click(0, 262).then(figure(page, /(\d+) shot/));
	await expect.poll(shoot).toBeGreaterThan(0);
	await expect.poll(server.output).toContain("the server sees a hit");
	await frames(other, 30);
	expect(await figure(other, /(\d+) shot/)()).toBe(0);
});

test("the hero's types are those of its server", async ({ serve }) => {
	const { stdout } = await run(built("./cmd/dunlin"), ["gen", "ts", (await serve("./examples/hero")).address]);
	expect(await readFile(join(root, "examples/hero/game.gen.ts"), "utf8")).toBe(stdout);
});

test("the feed sends a street, and on zooming out the whole city", async ({ serve, open }) => {
	const page = await open(await serve("./examples/feed"));
	const entities = figure(page, /(\d+) entities/);
	await expect.poll(entities).toBeGreaterThan(8);
	await expect.poll(entities).toBeLessThan(100);
	await expect.poll(async () => (await findColour(page, 0xffc94d)).count).toBeGreaterThan(500);

	await page.mouse.move(740, 60); // which takes the middle of the screen far from that of the city
	await page.mouse.wheel(0, 3000);
	await expect.poll(entities).toBeGreaterThanOrEqual(625);
	await page.mouse.wheel(0, -2000);
	await expect.poll(entities).toBeLessThan(100);
});

// Only Chromium can be sent touches.
test.skipIf(inFirefox)("the feed is pinched", async ({ serve, open }) => {
	const page = await open(await serve("./examples/feed"), { width: 390, height: 640, touch: true });
	const resolution = figure(page, /([\d.]+) m a pixel/);
	await expect.poll(resolution).toBe(1.28);
	await (await hand(page)).pinch({ x: 195, y: 400 }, 40, 80);
	await expect.poll(resolution).toBe(0.64);
});
