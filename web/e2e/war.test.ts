import type { Client } from "dunlin";
import type { MapCamera } from "dunlin/three";
import type { Page } from "playwright-core";
import type { Commander } from "../../examples/war/page/commander.js";
import { hand } from "./hand.js";
import { expect, frames, test } from "./harness.js";

declare const war: { client: Client; view: MapCamera; commander: Commander };

const desk = { width: 700, height: 500 };
const phone = { width: 390, height: 640, touch: true };

async function playing(page: Page, side: string): Promise<Page> {
	await expect.poll(() => page.textContent("#side")).toContain(side);
	return page;
}

/** Brings a place to the middle of the screen, and returns that point. */
async function lookAt(page: Page, x: number, y: number): Promise<[number, number]> {
	await page.evaluate(([x, y]) => war.view.moveTo(x, y), [x, y]);
	await frames(page, 2);
	return page.evaluate(() => [war.view.width / 2, war.view.height / 2]);
}

/** Returns the places of a side's entities of a kind. */
const places = (page: Page, kind: string, team: number) =>
	page.evaluate(
		([kind, team]) => {
			const { client, commander } = war;
			const rows = [...Array(client.count).keys()].filter(
				(row) => client.template(row) === kind && commander.teamOf(row) === team,
			);
			return rows.map((row) => ({ x: client.positions[3 * row], y: client.positions[3 * row + 1] }));
		},
		[kind, team] as const,
	);
const chosen = (page: Page) => () => page.evaluate(() => war.commander.selection.ids.length);

test("two tabs play a match to its end, by mouse and by touch, and watch its replay", async ({ serve, open, folder }) => {
	const server = await serve("./examples/war", "--folder", folder, "--speed", "6");
	const blue = await playing(await open(server, desk), "Blue");
	await blue.click("#pause");
	const red = await playing(await open(server, phone), "Red");

	// Red's army goes off into a corner, and blue's storms the base.
	await red.tap("#all");
	await red.touchscreen.tap(...(await lookAt(red, 150, 112)));
	await expect.poll(chosen(red)).toBeGreaterThanOrEqual(31); // the computer may have bought more before the pause
	await blue.keyboard.press("f");
	for (const x of [60, 125, 168]) await attackMove(blue, x);
	await blue.click("#pause");

	await expect.poll(() => blue.isVisible("#end"), { timeout: 200_000 }).toBe(true);
	expect(await blue.textContent("#verdict")).toBe("Victory");
	await expect.poll(() => red.textContent("#verdict")).toBe("Defeat");

	await red.close();
	await blue.getByText("Watch the replay").click();
	await playing(blue, "Replay");
	await expect.poll(async () => (await places(blue, "base", 1)).length).toBe(1);
	await expect.poll(() => blue.textContent("[data-part=toggle]")).toBe("Pause");
	await blue.keyboard.press("Space");
	await expect.poll(() => blue.textContent("[data-part=toggle]")).toBe("Play");
	const length = await blue.getAttribute("[data-part=position]", "max");
	await blue.fill("[data-part=position]", String(Math.floor(Number(length))));
	await expect.poll(async () => (await places(blue, "base", 1)).length).toBe(0);
});

/** Queues an attack-move to a place on the road. */
async function attackMove(page: Page, x: number): Promise<void> {
	const point = await lookAt(page, x, 60);
	await page.keyboard.press("a");
	await page.keyboard.down("Shift");
	await page.mouse.click(...point);
	await page.keyboard.up("Shift");
}

test("a match is saved and restored, and each player has its side again", async ({ serve, open, folder }) => {
	const server = await serve("./examples/war", "--folder", folder);
	const blue = await playing(await open(server, desk), "Blue");
	const red = await playing(await open(server, desk), "Red");
	const menu = (page: Page, item: string) =>
		page
			.getByText("Menu")
			.click()
			.then(() => page.getByRole("button", { name: item, exact: true }).click());
	const build = async (y: number) => {
		await red.click("[data-tool=tower]");
		await red.mouse.click(...(await lookAt(red, 178, y)));
	};
	await build(74);
	await expect.poll(async () => (await places(red, "tower", 1)).length).toBe(2);
	await menu(blue, "Save");
	await blue.getByText("Saved").waitFor();
	await build(46);
	await expect.poll(async () => (await places(red, "tower", 1)).length).toBe(3);

	const reloads = [red, blue].map((page) => page.waitForEvent("load"));
	await menu(blue, "Restore");
	await Promise.all(reloads);
	await playing(red, "Red");
	await playing(blue, "Blue");
	expect(await places(red, "tower", 1)).toHaveLength(2);
	expect(await blue.textContent("#pause")).toBe("Resume");
});

test("a finger boxes units, keeps them as a group, and pans and pinches", async ({ serve, open, folder }) => {
	const page = await playing(await open(await serve("./examples/war", "--folder", folder), phone), "Blue");
	const finger = await hand(page);
	const [x, y] = await lookAt(page, 42, 60);
	await finger.drag({ x: x - 25, y: y - 110 }, { x: x + 25, y: y + 110 }, { hold: true });
	await expect.poll(chosen(page)).toBe(4);
	await page.tap("[data-group='1']");
	await page.tap("#none");
	await expect.poll(chosen(page)).toBe(0);
	await page.tap("[data-group='1']");
	await expect.poll(chosen(page)).toBe(4);

	await finger.drag({ x, y }, { x: x - 100, y });
	await expect.poll(() => page.evaluate(() => war.view.focus.x)).toBeGreaterThan(48);
	await finger.pinch({ x, y }, 40, 80);
	await expect.poll(() => page.evaluate(() => war.view.distance)).toBeCloseTo(42.5, 0);
	expect(await chosen(page)()).toBe(4);
});
