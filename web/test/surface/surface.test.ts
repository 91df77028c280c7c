import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { describe } from "./surface.js";

const web = fileURLToPath(new URL("../..", import.meta.url));
const record = join(web, "../compat/typescript.txt");

const without = (all: string[], some: string[]) => all.filter((line) => !some.includes(line));

// The rules are those of internal/testing/promise.
test("the package still has what compat/typescript.txt has of the last release", () => {
	const folder = mkdtempSync(join(tmpdir(), "dunlin-types-"));
	onTestFinished(() => rmSync(folder, { recursive: true }));
	const flags = ["-p", "tsconfig.dist.json", "--emitDeclarationOnly", "--removeComments", "--outDir", folder];
	execFileSync(join(web, "node_modules/.bin/tsc"), flags, { cwd: web });
	const entries = Object.entries(manifest.exports).flatMap(([name, target]) =>
		typeof target === "string" ? [] : [[manifest.name + name.slice(1), target.default.replace("./dist/", "")]],
	);
	const read = (path: string) => readFileSync(join(folder, path.replace(/js$/, "d.ts")), "utf8");
	const { facts, leaks } = describe(read, Object.fromEntries(entries));
	expect(leaks, "these are used in public, so an entry point must export them").toEqual([]);

	const recorded = readFileSync(record, "utf8").trim().split(/\r?\n/);
	const added = without(facts, recorded);
	expect(without(recorded, facts), `this is a break: see docs/compatibility.md. New are:\n${added.join("\n")}\n`).toEqual([]);
	if (process.env.DUNLIN_PROMISE) writeFileSync(record, `${facts.join("\n")}\n`);
});

function described(text: string, index = 'export { A } from "./a.js";') {
	return describe((path) => (path === "index.js" ? index : text), { entry: "index.js" });
}

const block = (head: string, ...members: string[]) => `export ${head} {\n${members.map((m) => `    ${m};\n`).join("")}}\n`;

test.each([
	["break", block("declare class A", "f(): void", "g(): void"), block("declare class A", "f(): void")],
	["break", block("declare class A", "f(): void"), block("declare class A", "f(n: number): void")],
	["break", block("interface A", "f(): void"), block("interface A", "f(): void", "g(): void")],
	["break", block("interface A", "n?: number"), block("interface A", "n: number")],
	["break", block("interface A", "n: number"), block("interface A", "readonly n: number")],
	["break", block("declare const A:", "readonly high: 0"), block("declare const A:", "readonly high: 1")],
	["break", 'export type A = "a" | "b" | "c";', 'export type A = "a" | "b";'],
	["break", "export declare function A(n?: number): void;", "export declare function A(n: number): void;"],
	["addition", 'export type A = "a" | "b";', 'export type A = "a" | "b" | "c";'],
	["addition", block("declare class A", "f(): void"), block("declare class A", "f(): void", "g(): void")],
	["addition", block("interface A", "f(): void"), block("interface A", "f(): void", "g?(): void")],
	["nothing", block("declare class A", "private a"), block("declare class A", "private b")],
])("%s: from %s to %s", (want, from, to) => {
	const [before, after] = [described(from).facts, described(to).facts];
	const grown = after.length > before.length ? "addition" : "nothing";
	expect(without(before, after).length ? "break" : grown).toBe(want);
});

test("a type that is used but not exported is a leak", () => {
	const text = block("interface A", "b: Hidden") + block("interface Hidden", "n: number");
	expect(described(text).leaks).toEqual(["Hidden in a.js"]);
	expect(described(text, 'export { A, Hidden } from "./a.js";').leaks).toEqual([]);
});
