import type { Page } from "playwright-core";
import { test as base, expect, findColour } from "./harness.js";
import type { Lab } from "./pixi.page.js";
import { scriptSite } from "./site.js";

declare const lab: Lab;

const test = base.extend<{ page: Page }>({
	page: async ({ open, running }, use) => {
		const server = await scriptSite("e2e/pixi.page.ts");
		running.push(server);
		const page = await open(server, { width: 400, height: 400 });
		await page.waitForFunction(() => "lab" in globalThis);
		await use(page);
	},
});

test.for(["particle", "sprite"])("a %s has its entity's place, heading and tint, and is not mirrored", async (form, { page }) => {
	await page.evaluate((form) => {
		const { client, stage, picture } = lab;
		stage.show("", { off: form === "sprite" ? { actor: lab.sprite(picture) } : { mesh: lab.particles(picture) } });
		stage.setTint(client.row(client.add("box", 10, 5)), "#ff8000");
		stage.setTint(client.row(client.add("box", -10, -5)), "#00ffff");
		client.headings[1] = Math.PI / 2;
		lab.draw();
	}, form);
	expect(await findColour(page, 0xff8000)).toMatchObject({ left: 300, right: 319, top: 140, bottom: 159 });
	expect(await findColour(page, 0x804000)).toMatchObject({ left: 280, right: 299, top: 150, bottom: 159 });
	expect(await findColour(page, 0x00ffff)).toMatchObject({ left: 90, right: 109, top: 230, bottom: 249 });
});

test("an entity is a sprite when zoomed in and a particle when zoomed out, and goes when it is removed", async ({ page }) => {
	const sprites = await page.evaluate(() => {
		const { client, stage, camera, picture } = lab;
		stage.show("", { high: { to: 50, actor: lab.sprite(picture) }, off: { mesh: lab.particles(picture) }, hold: 0 });
		const ids = [client.add("box", -10), client.add("box", 10)];
		lab.draw();
		const near = Boolean(stage.actorOf(0));
		camera.zoom(0.5, { x: 200, y: 200 });
		client.time = 1;
		lab.draw();
		client.remove(ids[0]);
		lab.draw();
		return [near, Boolean(stage.actorOf(0))];
	});
	expect(sprites).toEqual([true, false]);
	expect(await findColour(page, 0xffffff)).toMatchObject({ left: 250, right: 259 });
});

test("a particle is exact 4,000 km from the origin, and the camera sets the view", async ({ page }) => {
	const looked = await page.evaluate(() => {
		const { client, stage, camera, picture } = lab;
		stage.show("", { off: { mesh: lab.particles(picture) } });
		client.add("box", 4e6 + 0.1);
		camera.moveTo(4e6, 0);
		lab.draw();
		stage.look();
		return client.looked;
	});
	expect(await findColour(page, 0xffffff)).toMatchObject({ left: 201, right: 220 });
	expect(looked).toEqual({ x: 4e6, y: 0, halfWidth: expect.closeTo(22), halfHeight: expect.closeTo(22), resolution: 0.1 });
});

test("a point picks the nearest entity that passes the filter, and a box those within it", async ({ page }) => {
	const picks = await page.evaluate(() => {
		const { client, stage, picture } = lab;
		stage.show("", { off: { mesh: lab.particles(picture) }, radius: 2 });
		for (const x of [0, 1, 10]) client.add("box", x, 5);
		lab.draw();
		const at = { x: 208, y: 150 };
		return [
			stage.pick(at),
			stage.pick(at, { filter: (row) => row !== 1 }),
			stage.pick({ x: 250, y: 150 }),
			stage.pickBox({ x: 320, y: 100 }, { x: 205, y: 160 }),
		];
	});
	expect(picks).toEqual([2, 1, 0, [2, 3]]);
});

test("the fog veils the ground by its map, and follows its changes", async ({ page }) => {
	const light = (cell: number) =>
		page.evaluate((cell) => {
			const { client } = lab;
			const cells = new Uint8Array(1600).map((_, i) => (Math.floor(i / 800) * 2 + Math.floor((i % 40) / 20) === cell ? 255 : 0));
			Object.assign(client.map, { cells, width: 40, height: 40, left: -20, bottom: -20, version: client.map.version + 1 });
			lab.draw();
		}, cell);
	await page.evaluate(() => {
		lab.stage.addChild(new lab.PIXI.Graphics().rect(-20, -20, 40, 40).fill("#ff0000"));
		lab.stage.showFog();
	});
	await light(0);
	expect(await findColour(page, 0xff0000, 60)).toMatchObject({ x: expect.closeTo(100, -1), y: expect.closeTo(300, -1) });
	await light(3);
	expect(await findColour(page, 0xff0000, 60)).toMatchObject({ x: expect.closeTo(300, -1), y: expect.closeTo(100, -1) });
	expect((await findColour(page, 0x400000, 2)).count).toBeGreaterThan(110_000);
});
