// A page with generated types in Chromium, against a server of another build.
import type { Client } from "dunlin";
import { transform } from "esbuild";
import { built } from "./build.js";
import { expect, test } from "./harness.js";
import { run } from "./program.js";

const game = "./web/test/game";

// Build 2 has gained Aura, Health.Armour with the default 9, and Heal.Times with the default 2.
test.for([
	{ page: 1, server: 2, heal: { By: 10 }, health: { HP: 140 } },
	{ page: 2, server: 1, heal: { Times: 3, By: 10 }, health: { Armour: 9, HP: 120 } },
	{ page: 2, server: 2, heal: { Times: 3, By: 10 }, health: { Armour: 5, HP: 160 } },
])(
	"a page of build $page plays on a server of build $server",
	async ({ page: build, heal, health, ...other }, { serve, open }) => {
		const origin = await serve(game, "--build", `${build}`);
		const { stdout } = await run(built("./cmd/dunlin"), ["gen", "ts", origin.address]);
		const { code } = await transform(stdout, { loader: "ts" });

		const server = await serve(game, "--build", `${other.server}`);
		const page = await open(server);
		const client = await page.evaluateHandle(
			async ([code, build, heal]) => {
				// The test runner would rewrite an import that it could see.
				const load = new Function("path", "return import(path)");
				const dunlin: typeof import("dunlin") = await load("/dunlin/dunlin.js");
				const { fingerprint } = await load(`data:text/javascript,${encodeURIComponent(code)}`);
				const c: Client = new dunlin.Client("/", { fingerprint, build });
				c.send("Heal", heal);
				await c.ready();
				c.send("Heal", heal);
				setInterval(() => c.ended || c.update(), 16);
				return c;
			},
			[code, build, heal as Record<string, number>] as const,
		);
		const shown = () => client.evaluate((c) => [c.state, c.clamped, c.component("Health").get(0), ...c.positions.subarray(0, 2)]);
		await expect.poll(shown).toEqual(["connected", 0, health, 1, 2]);
		expect(server.output()).toContain(`a player of build ${build} has joined`);
		if (build === 1) return;
		const colours = await client.evaluate((c) => [...((c.component("Aura").get(0)?.Colours as Map<string, number>) ?? [])]);
		expect(colours).toEqual(other.server === 2 ? [["green", 10]] : []);
	},
);
