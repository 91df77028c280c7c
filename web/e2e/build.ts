// Builds the Go programs of the browser tests, once for a whole run.
import { basename, join } from "node:path";
import { root, run } from "./program.js";

const packages = [
	"./cmd/dunlin",
	"./examples/browser",
	"./examples/feed",
	"./examples/hero",
	"./examples/starter",
	"./examples/tutorial",
	"./examples/war",
	"./web/test/game",
	"./web/test/inspected",
] as const;

export type GoPackage = (typeof packages)[number];

/** The programs stay here between runs, so that Go links only those that have changed. */
const folder = join(root, "bin/e2e/");

/** Returns the path of a package's program. */
export function built(pkg: GoPackage): string {
	return join(folder, basename(pkg));
}

/** Vitest calls this before the first browser test. */
export async function setup(): Promise<void> {
	await run("go", ["build", "-buildvcs=false", "-o", folder, ...packages], { cwd: root });
}
