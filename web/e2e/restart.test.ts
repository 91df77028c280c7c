import { built } from "./build.js";
import { expect, frames, test, unreachable } from "./harness.js";
import { start } from "./program.js";

const tiny = { width: 320, height: 240, expected: unreachable };

/** Has a page set the global "answered" once a socket has brought it something. */
function noteAnswers(): void {
	globalThis.WebSocket = class extends WebSocket {
		constructor(...args: ConstructorParameters<typeof WebSocket>) {
			super(...args);
			this.addEventListener("message", () => Object.assign(globalThis, { answered: true }));
		}
	};
}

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
		const page = await open(server, { ...tiny, prepare: (page) => page.addInitScript(noteAnswers) });
		const banner = page.locator("#dunlin-status");
		const joined = async () => {
			await page.waitForFunction(() => "answered" in globalThis);
			await banner.waitFor({ state: "detached" });
			await frames(page, 3);
		};
		await joined();
		await server.stop();
		await expect.poll(() => banner.textContent()).toMatch(/Reconnecting|has stopped/);

		const reloaded = page.waitForEvent("domcontentloaded");
		running.splice(-1, 0, await start(built(pkg), [...args, "--listen", server.address]));
		await reloaded;
		await joined();
	},
);
