import type { Page } from "playwright-core";
import type { Unit } from "../demo/forces.js";
import type { Play } from "../demo/play.js";
import { hand } from "./hand.js";
import { expect, findColour, frames, test, unreachable } from "./harness.js";

/** The page's global, as it is once the game runs. */
declare const demo: Play;

const command = ["./cmd/dunlin", "demo", "--entities", "400"] as const;
const small = { width: 640, height: 400 };

async function playing(page: Page): Promise<Page> {
	await page.waitForFunction(() => globalThis.demo?.client.complete && (!demo.seat.Team || demo.forces.units.size > 0));
	return page;
}

/** Returns the units that a tab knows of. */
const units = (page: Page) => page.evaluate(() => [...demo.forces.units.values()]);

const onScreen = (page: Page, place: { x: number; y: number }) =>
	page.evaluate(({ x, y }) => {
		const p = demo.scenery.rig.toScreen(x, y, 0);
		return [p.x, p.y] as const;
	}, place);

/** Clicks the minimap on the player's harbour, and hides what would be in the way of the mouse. */
async function lookHome(page: Page) {
	const team = await page.evaluate(() => demo.seat.Team);
	const home = (await units(page)).find((u) => u.kind === "harbour" && u.team === team);
	const map = await page.locator("#minimap").boundingBox();
	if (!home || !map) throw new Error("there is no harbour, or no minimap");
	await page.mouse.click(map.x + (map.width * home.x) / 1280, map.y + map.height * (1 - home.y / 1280));
	await page.keyboard.press("h");
	await frames(page, 2);
	return home;
}

async function set(page: Page, values: Record<string, string>): Promise<void> {
	await page.locator("summary").click();
	for (const [id, value] of Object.entries(values)) await page.locator(`#${id}`).fill(value);
}

test("the page draws the sea, a fleet and birds, and its figures are live", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), { width: 1000, height: 600 }));
	expect(await page.locator("#dunlin-status").isHidden()).toBe(true);
	await expect.poll(() => page.locator("#total").textContent()).toMatch(/^[34]\d\d$/);
	for (const id of ["bytes", "entities", "tick", "frame"]) {
		await expect.poll(async () => Number.parseFloat(await page.locator(`#${id}-value`).innerText())).toBeGreaterThan(0);
	}
	await page.getByLabel("Colour by band").check();
	await page.keyboard.press("h");
	for (const actorsOrInstances of [0x7dff6b, 0xff9b3d]) {
		await expect.poll(async () => (await findColour(page, actorsOrInstances, 30)).count).toBeGreaterThan(10);
	}
	expect((await findColour(page, 0x0a638c, 25)).count).toBeGreaterThan(10_000);
});

test("ships that are boxed and ordered with the mouse arrive, over a bad link", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	await set(page, { latency: "100", jitter: "20", loss: "10" });
	const home = await lookHome(page);
	await page.keyboard.press("f");
	await page.mouse.click(...(await onScreen(page, home)), { button: "right" });
	await page.keyboard.press("Escape");
	const gathered = async () =>
		(await units(page)).filter((u) => u.kind === "ship" && Math.hypot(u.x - home.x, u.y - home.y) < 25);
	await expect.poll(async () => (await gathered()).length).toBeGreaterThan(3);

	await page.mouse.move(250, 165);
	await page.mouse.down();
	await page.mouse.move(390, 240, { steps: 3 });
	await page.mouse.up();
	const chosen = await page.evaluate(() => demo.orders.selection.ids);
	expect(chosen.length).toBeGreaterThan(2);

	const [first, second] = [
		{ x: home.x - 55, y: home.y },
		{ x: home.x, y: home.y - 58 },
	];
	await page.mouse.click(...(await onScreen(page, first)), { button: "right" });
	await page.keyboard.down("Space"); // Shift does too, but not in Firefox
	await page.mouse.click(...(await onScreen(page, second)), { button: "right" });
	// The enemy may have sunk some on the way.
	const shareAt = async (goal: { x: number; y: number }) => {
		const afloat = (await units(page)).filter((u) => chosen.includes(u.id));
		return afloat.filter((u) => Math.hypot(u.x - goal.x, u.y - goal.y) < 40).length / afloat.length;
	};
	await expect.poll(() => shareAt(first)).toBeGreaterThan(0.5);
	await expect.poll(() => shareAt(second)).toBe(1);
	expect(await page.evaluate(() => demo.client.stats.roundTrip)).toBeGreaterThan(150);
});

test("the camera pans, zooms and rotates", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	const home = await lookHome(page);
	await page.mouse.move(...(await onScreen(page, home)));
	await page.mouse.down({ button: "right" });
	await page.mouse.move(420, 260, { steps: 2 });
	await page.mouse.up({ button: "right" });
	await page.mouse.wheel(0, 500);
	await page.waitForFunction(() => demo.scenery.rig.distance > 500);
	const [x, y] = await onScreen(page, home);
	expect(Math.hypot(x - 420, y - 260), "the harbour stays under the mouse").toBeLessThan(3);
	await page.keyboard.down("q");
	await page.waitForFunction(() => demo.scenery.rig.bearing > 2);
});

test("a fort is built where the mouse says, and a refusal is shown", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	await page.locator("summary").click();
	await page.getByLabel("Detail").selectOption("low");
	const home = await lookHome(page);
	const site = { x: home.x - 50, y: home.y };
	for (const place of [home, site]) {
		await page.keyboard.press("b");
		await page.mouse.click(...(await onScreen(page, place)));
	}
	await expect.poll(() => page.locator("#remark").textContent()).toContain("too near");
	const misses = async () =>
		(await units(page)).filter((u) => u.kind === "fort").map((u) => Math.hypot(u.x - site.x, u.y - site.y) < 3);
	await expect.poll(misses).toEqual([true]);
	const [x] = await onScreen(page, site);
	const courtyard = async () => {
		const patch = await findColour(page, 0xdeccad, 2);
		return patch.count > 30 ? Math.abs(patch.x - x) : Infinity;
	};
	await expect.poll(courtyard).toBeLessThan(20);
});

test("a second tab has the other fleet and its own fog, and a third sees through neither", async ({ serve, open }) => {
	const server = await serve(...command);
	const tabs: Page[] = [];
	for (const role of ["red fleet", "gold fleet", "watching"]) {
		tabs.push(await playing(await open(server, { width: 320, height: 240 })));
		expect(await tabs[tabs.length - 1].locator("#role").textContent()).toContain(role);
	}
	expect((await units(tabs[2])).filter((u) => u.kind === "harbour")).toEqual([]);
	const all = [...(await units(tabs[0])).filter((u) => u.team === 1), ...(await units(tabs[1])).filter((u) => u.team === 2)];
	expect(all.filter((u) => u.kind === "harbour")).toHaveLength(2);
	for (const team of [1, 2]) {
		const known = await units(tabs[team - 1]);
		const enemies = known.filter((u) => u.team !== team);
		const inSight = (enemy: Unit) => known.some((u) => u.team === team && Math.hypot(u.x - enemy.x, u.y - enemy.y) < 110);
		expect(enemies.filter((enemy) => !inSight(enemy))).toEqual([]);
		expect(enemies.length).toBeLessThan(all.filter((u) => u.team !== team).length);
	}

	await tabs[0].goto("about:blank");
	await expect.poll(() => tabs[1].locator("#captain-1").textContent()).toBe("Computer");
	await tabs[2].getByText("Take the free fleet").click();
	await expect.poll(() => tabs[2].locator("#role").textContent()).toContain("red fleet");
});

test("true positions run ahead of what a slow link shows", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	await set(page, { latency: "400" });
	await page.getByLabel("Smoothing").selectOption("buffer");
	await page.getByLabel("Mark true positions").check();
	const gap = () =>
		page.evaluate(() => {
			const witness = demo.witness.client;
			const gaps = [...demo.forces.units.values()].map(({ id, x, y }) => {
				const row = witness?.row(id) ?? -1;
				return witness && row >= 0 ? Math.hypot(witness.truePositions[3 * row] - x, witness.truePositions[3 * row + 1] - y) : 0;
			});
			return Math.max(...gaps);
		});
	await page.keyboard.press("f");
	await page.mouse.click(60, 150, { button: "right" });
	await expect.poll(gap).toBeGreaterThan(3);
	await page.keyboard.press("h");
	expect((await findColour(page, 0xff5cf4, 40)).count).toBeGreaterThan(10);
});

test("a dropped connection is shown, and the same seat resumes", async ({ serve, open, relay }) => {
	const server = await serve(...command);
	const link = await relay(server);
	const page = await playing(await open(link, { ...small, expected: unreachable }));
	link.cut();
	await page.getByText("Reconnecting").waitFor();
	link.mend();
	await page.locator("#dunlin-status").waitFor({ state: "hidden" });
	await page.locator("summary").click();
	await page.locator("#name").fill("Back again");
	await page.keyboard.press("Enter");
	await expect.poll(() => page.locator("#captain-1").textContent()).toBe("Back again");
	await server.stop();
	await page.getByText("The server has stopped").waitFor();
});

test("the outline of a fort says what the server will", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	const home = await lookHome(page);
	await page.keyboard.press("b");
	for (const [away, fits] of [
		[50, true],
		[12, false],
	] as const) {
		await page.mouse.move(...(await onScreen(page, { x: home.x - away, y: home.y })));
		await expect
			.poll(() => page.evaluate(() => demo.orders.site))
			.toMatchObject({ x: expect.closeTo(home.x - away, -0.5), fits });
	}
});

test("a reload keeps the fleet and the name, also while the connection is down", async ({ serve, open, relay }) => {
	const server = await serve(...command);
	const first = await playing(await open(server, { width: 320, height: 240 }));
	const link = await relay(server);
	const page = await playing(await open(link, { width: 320, height: 240, expected: unreachable }));
	const name = await page.inputValue("#name");
	await first.goto("about:blank"); // a newcomer would get its fleet
	await expect.poll(() => page.textContent("#captain-1")).toBe("Computer");
	for (const broken of [false, true]) {
		if (broken) {
			link.cut();
			await page.getByText("Reconnecting").waitFor();
		}
		await Promise.all([link.mend(), page.reload()]);
		await playing(page);
		expect(await page.textContent("#role")).toContain("gold fleet");
		expect([await page.textContent("#captain-1"), await page.textContent("#captain-2")]).toEqual(["Computer", name]);
	}
});

test("a finger orders the fleet, pans and pinches", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), { width: 390, height: 640, touch: true }));
	await page.tap("#all");
	await page.touchscreen.tap(40, 470);
	await page.waitForFunction(() => demo.orders.lastOrder);
	const finger = await hand(page);
	const x = await page.evaluate(() => demo.scenery.rig.focus.x);
	await finger.drag({ x: 250, y: 320 }, { x: 100, y: 320 });
	await expect.poll(() => page.evaluate(() => demo.scenery.rig.focus.x)).toBeGreaterThan(x + 20);
	await finger.pinch({ x: 195, y: 320 }, 40, 80);
	await expect.poll(() => page.evaluate(() => demo.scenery.rig.distance)).toBeCloseTo(115, 0);
});

test("no panel overlaps another or leaves the screen", async ({ serve, open }) => {
	const page = await playing(await open(await serve(...command), small));
	for (const [width, height] of [
		[390, 700],
		[640, 400],
		[900, 520],
		[1000, 520],
		[1200, 600],
	]) {
		await page.setViewportSize({ width, height });
		const clashes = await page.evaluate((open) => {
			(document.getElementById("panel") as HTMLDetailsElement).open = open;
			const names = ["h1", "header p", "#scores", "#panel", "#minimap", "footer div"];
			const boxes = names.map((name) => (document.querySelector(name) as Element).getBoundingClientRect());
			const meet = (a: DOMRect, b: DOMRect) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
			return names.filter((_, i) => boxes[i].right > innerWidth || boxes.some((other, k) => k !== i && meet(boxes[i], other)));
		}, width >= 900);
		expect(clashes, `at ${width} × ${height}`).toEqual([]);
	}
});

test("a hostile name stays text", async ({ serve, open }) => {
	const server = await serve(...command);
	const name = "<img src=x onerror=alert(1)>";
	await playing(await open(server, { ...small, path: `/?name=${encodeURIComponent(name)}` }));
	const other = await playing(await open(server, small));
	await expect.poll(() => other.locator("#captain-1").textContent()).toBe(name);
	expect(await other.locator("img").count()).toBe(0);
});

test("a refusal is shown with its reason", async ({ serve, open }) => {
	const server = await serve(...command);
	const first = await playing(await open(server, small));
	// This is a string, since the test runner would rewrite the import.
	await first.evaluate(`import("dunlin").then(async ({ connect }) => {
		for (const name of ["gold", "", "", "", ""]) await connect("ws://" + location.host, { payload: JSON.stringify({ name }) });
	})`);
	const late = await open(server, small);
	await late.getByText("has refused you").waitFor();
	expect(await late.locator("#dunlin-status").textContent()).toContain("are taken");
});
