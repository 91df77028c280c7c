import { built } from "./build.js";
import { expect, frames, test, unreachable } from "./harness.js";
import { start } from "./program.js";

const tiny = { width: 320, height: 240, expected: unreachable };

test.for([
	["./examples/starter"],
	["./examples/tutorial"],
	["./examples/browser"],
	["./examples/feed"],
	["./examples/hero"],
	["./cmd/dunlin", "demo", "--entities", "400"],
] as const)(
	"the page of %s says that its server is away, and joins the next",
	async ([pkg, ...args], { serve, open, running }) => {
		const server = await serve(pkg, ...args);
		let sockets = 0;
		const page = await open(server, { ...tiny, prepare: async (page) => page.on("websocket", () => sockets++) });
		const banner = page.locator("#dunlin-status");
		const joined = async () => {
			await expect.poll(() => sockets).toBeGreaterThan(0);
			await banner.waitFor({ state: "detached" });
			await frames(page, 3);
		};
		await joined();
		await server.stop();
		await expect.poll(() => banner.textContent()).toMatch(/Reconnecting|has stopped/);

		const reloaded = page.waitForEvent("domcontentloaded").then(() => (sockets = 0));
		running.splice(-1, 0, await start(built(pkg), [...args, "--listen", server.address]));
		await reloaded;
		await joined();
	},
);
