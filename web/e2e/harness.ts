// The fixtures of the browser tests. All that a test starts ends with it.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { test as base, expect } from "vitest";
import { launch } from "./browsers.js";
import { built, type GoPackage } from "./build.js";
import { type Program, start } from "./program.js";
import { type Relay, startRelay } from "./relay.js";
import { openTab, type TabOptions } from "./tab.js";

export { findColour, frames } from "./tab.js";
export { expect };

/** What a browser itself writes to the console when a server is away. */
export const unreachable =
	/^WebSocket connection to .* failed|net::ERR_(CONNECTION_|EMPTY_RESPONSE)|^The connection to ws:.* was interrupted|^Firefox can.t establish a connection/;

interface Fixtures {
	browser: Browser;
	/** A temporary folder, shared by the tests of a file. */
	folder: string;
	/** Starts a Go program, with "--listen 127.0.0.1:0" after its arguments. */
	serve: (pkg: GoPackage, ...args: string[]) => Promise<Program>;
	/** Puts a relay in front of a server. */
	relay: (server: Program) => Promise<Relay>;
	/** Opens a tab. A console error, an uncaught error or a request to any other address fails the test. */
	open: (server: { address: string }, options?: TabOptions) => Promise<Page>;
	/** What a test stops when it ends, the last first. */
	running: { stop(): Promise<void> }[];
}

export const test = base.extend<Fixtures>({
	folder: [
		// biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
		async ({}, use) => {
			const folder = await mkdtemp(join(tmpdir(), "dunlin-e2e-"));
			await use(folder);
			await rm(folder, { recursive: true });
		},
		{ scope: "file" },
	],
	browser: [
		// biome-ignore lint/correctness/noEmptyPattern: as above
		async ({}, use) => {
			const browser = await launch();
			await use(browser);
			await browser.close();
		},
		{ scope: "file" },
	],
	// biome-ignore lint/correctness/noEmptyPattern: as above
	running: async ({}, use) => {
		const running: Fixtures["running"] = [];
		await use(running);
		const errors: unknown[] = [];
		for (const thing of running.reverse()) await thing.stop().catch((error) => errors.push(error));
		if (errors.length > 0) throw errors[0];
	},
	serve: ({ running }, use) =>
		use(async (pkg, ...args) => {
			const program = await start(built(pkg), [...args, "--listen", "127.0.0.1:0"]);
			running.push(program);
			return program;
		}),
	relay: ({ running }, use) =>
		use(async (server) => {
			const relay = await startRelay(server.address);
			running.push(relay);
			return relay;
		}),
	open: ({ browser, running }, use) =>
		use(async (server, options) => {
			const faults: string[] = [];
			const page = await openTab(browser, server.address, faults, options);
			running.push({
				async stop() {
					await page.close();
					if (faults.length > 0) throw new Error(`the page went wrong:\n${faults.slice(0, 20).join("\n")}`);
				},
			});
			return page;
		}),
});
