import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
	resolve: {
		alias: [
			{ find: /^dunlin$/, replacement: here("src/index.ts") },
			{ find: /^dunlin\/(page|pixi|represent|three)$/, replacement: here("src/$1/index.ts") },
		],
	},
	test: {
		// A browser test spends much of its time waiting for a game, so a few files run at once.
		// More would starve each other, since software WebGL takes every core that there is.
		maxWorkers: 3,
		projects: [
			{ extends: true, test: { name: "unit", include: ["test/**/*.test.ts", "demo/**/*.test.ts"], testTimeout: 60_000 } },
			{
				extends: true,
				test: {
					name: "e2e",
					include: ["e2e/**/*.test.ts"],
					globalSetup: "e2e/build.ts",
					// These only bound a failure. A test may have to compile Go from nothing.
					testTimeout: 300_000,
					hookTimeout: 60_000,
					expect: { poll: { timeout: 60_000 } },
				},
			},
		],
	},
});
