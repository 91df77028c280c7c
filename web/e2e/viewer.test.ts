import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, findColour, test, unreachable } from "./harness.js";

const name = "<img src=x onerror=alert(1)>.csv";

/** Two entities stand 80 m apart, far from the origin. Their names give them the third colour and the sixth. */
async function recording(folder: string, seconds: number): Promise<string> {
	const rows = [0, seconds].flatMap((t) => [`${t},<b>west</b>,500000,4000000`, `${t},east,500080,4000010`]);
	await writeFile(join(folder, name), `t,id,x,y\n${rows.join("\n")}\n`);
	return join(folder, name);
}

const west = (page: Page) => findColour(page, 0x7ee08a, 4);
const east = (page: Page) => findColour(page, 0xf4e663, 4);
const near = (x: number) => expect.closeTo(x, -1);
const state = (page: Page) => () => page.textContent("#state");

test("the viewer is framed on its recording, and pans and zooms", async ({ serve, open, folder }) => {
	const page = await open(await serve("./cmd/dunlin", "play", await recording(folder, 3600)));
	await expect.poll(() => page.textContent("#count")).toBe("2 entities");
	expect(await page.textContent("h1")).toBe(name);
	await expect.poll(() => west(page)).toMatchObject({ x: near(60) });
	const first = await east(page);
	expect(first).toMatchObject({ x: near(740), y: near((await west(page)).y - 85) });

	await page.mouse.move(400, 250);
	await page.mouse.down();
	await page.mouse.move(380, 300, { steps: 2 });
	await page.mouse.up();
	await expect.poll(() => east(page)).toMatchObject({ x: near(720), y: near(first.y + 50) });

	await page.mouse.move(720, first.y + 50);
	await page.mouse.wheel(0, 400);
	await expect.poll(() => west(page)).toMatchObject({ x: near(380) });
	expect(await east(page)).toMatchObject({ x: near(720), y: near(first.y + 50) });

	await page.click("#fit");
	await expect.poll(() => west(page)).toMatchObject({ x: near(60) });
});

test("the viewer says how its connection is", async ({ serve, open, relay, folder }) => {
	const server = await serve("./cmd/dunlin", "play", await recording(folder, 0.1));
	const cable = await relay(server);
	const page = await open(cable, { expected: unreachable });
	await expect.poll(state(page)).toBe("connected");
	await expect.poll(() => page.textContent("#time")).toContain("has ended");
	cable.cut();
	await expect.poll(state(page)).toBe("reconnecting");
	cable.mend();
	await expect.poll(state(page)).toBe("connected");
	await server.stop();
	await expect.poll(state(page)).toBe("disconnected");
	await page.getByText("The server has stopped").waitFor();
});
