// What a user gets from `npm pack` and `dunlin gen ts`, in a project of their own.
import { mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { built } from "./build.js";
import { expect, test } from "./harness.js";
import { root, run } from "./program.js";

const web = join(root, "web");
const npm = (cwd: string, ...args: string[]) => run("npm", args, { cwd, shell: process.platform === "win32" });

/** Compiles files as strictly as a user might, and returns the errors. */
async function compile(cwd: string, ...files: string[]): Promise<string> {
	const flags = ["--strict", "--module", "nodenext", "--target", "es2022", "--exactOptionalPropertyTypes"];
	const tsc = run(process.execPath, [join(web, "node_modules/typescript/bin/tsc"), ...flags, ...files], { cwd });
	return (await tsc.catch((error) => ({ stdout: error.stdout || error.message }))).stdout;
}

const game = `
import { connect } from "dunlin";
import { Representation } from "dunlin/represent";
import { fingerprint, type Game } from "./game.js";

export async function play(address: string, options: object) {
	const client = await connect<Game>(address, { ...options, fingerprint });
	const hero = client.predict("Runner", (pose, state, input) => {
		pose.x += state.Velocity.X + input.Move.X;
	});
	client.setInput({ Move: { X: 1, Y: 0 }, Aim: 0, Fire: false });
	new Representation(client).update();
	client.close();
	return hero.corrections;
}
`;

test("the package installs, and runs with generated types that catch mistakes", async ({ folder, serve }) => {
	const project = join(folder, "project");
	const write = (name: string, text: string) => writeFile(join(project, name), text);
	await mkdir(project);
	await write("package.json", '{ "type": "module" }');
	await npm(web, "pack", "--pack-destination", folder);
	const [tarball] = (await readdir(folder)).filter((name) => name.endsWith(".tgz"));
	await npm(project, "install", "--offline", "--no-audit", "--no-fund", join(folder, tarball));
	expect((await readdir(join(project, "node_modules"))).filter((name) => name[0] !== ".")).toEqual(["dunlin"]);
	expect(await readdir(join(project, "node_modules/dunlin"))).toEqual(["LICENSE", "README.md", "dist", "package.json"]);
	expect(await readFile(join(project, "node_modules/dunlin/LICENSE"), "utf8")).toBe(
		await readFile(join(root, "LICENSE"), "utf8"),
	);

	const { address } = await serve("./examples/hero");
	await run(built("./cmd/dunlin"), ["gen", "ts", address, "-o", join(project, "game.ts")]);
	await write("good.ts", game);
	expect(await compile(project, "good.ts")).toBe("");
	await write("bad.ts", game.replace("Velocity", "Speed").replace("Fire: false", "Fire: 0"));
	expect(await compile(project, "bad.ts")).toMatch(
		/'Speed' does not exist on type 'Runner'.*'number' is not assignable to type 'boolean'/s,
	);

	for (const name of ["ws", "three", "@types"]) {
		await symlink(join(web, "node_modules", name), join(project, "node_modules", name), "junction");
	}
	await write(
		"scene.ts",
		`import { connect } from "dunlin"; import { Stage } from "dunlin/three"; import type { Game } from "./game.js";
		export const stage = async () => new Stage(await connect<Game>("/"));`,
	);
	expect(await compile(project, "scene.ts")).toBe("");
	await write(
		"main.js",
		`import { WebSocket } from "ws"; import { play } from "./good.js"; import "./scene.js";
		console.log("corrections:" + await play("ws://${address}", { WebSocket }));`,
	);
	expect((await run(process.execPath, ["main.js"], { cwd: project })).stdout).toBe("corrections:0\n");
});

test("a schema's names stay names, and each form has its type", async ({ folder }) => {
	const names = [
		'"; throw 1; //',
		"'; throw 1; //",
		"*/ throw 1 /*",
		"1st",
		"Game",
		"Map",
		"Record",
		"\\",
		"__proto__",
		"`$" + "{x}`",
		"class",
		"game",
		"日本",
	];
	const stance = { type: "enum", names };
	const entry = [
		{ name: "Key", type: "string", len: 4 },
		{ name: "Value", type: "bool" },
	];
	const forms = [
		{ name: "stances", type: "list", len: 2, of: { type: "array", len: 2, of: stance } },
		{ name: "big", type: "int", min: "0", max: "9007199254740992" },
		{ name: "small", type: "varint", min: "-5", max: "9007199254740991" },
		{ name: "blobs", type: "list", len: 2, of: { type: "opaque", len: 4 } },
		{ name: "counts", type: "map", len: 2, of: { type: "struct", fields: entry } },
		{ name: "turn", type: "quat", bits: 12 },
	];
	const types = names.map((name) => ({ name, kind: "event", fields: [{ name, type: "bool" }, ...forms] }));
	await writeFile(join(folder, "odd.json"), JSON.stringify({ types }));
	await run(built("./cmd/dunlin"), ["gen", "ts", "odd.json", "-o", "odd.mts"], { cwd: folder });
	const checks = names.map((name) => {
		const text = JSON.stringify(name);
		return `({ [${text}]: true, stances: [[${text}]], big: 1n, small: 1, blobs: [null], counts: new Map([["a", true]]), turn: { X: 0, Y: 0, Z: 0, W: 1 } }) satisfies Game["events"][${text}];`;
	});
	const wrong = ['[["sit"]] satisfies Game["events"]["1st"]["stances"];', '1n satisfies Game["events"]["1st"]["small"];'];
	const lines = ['import type { Game } from "./odd.mjs";', ...checks, ...wrong.map((line) => `// @ts-expect-error\n${line}`)];
	await writeFile(join(folder, "use.mts"), lines.join("\n"));
	expect(await compile(folder, "use.mts")).toBe("");
	// Whatever the names, the module is one list of strings, which give the description back.
	const code = (await readFile(join(folder, "odd.mjs"), "utf8")).split("\n").filter((line) => /^[^/]/.test(line));
	const notStrings = code.filter((line) => !/^\s+'([^'\\]|\\.)*',$/.test(line));
	expect(notStrings).toEqual(["export const fingerprint = [", '].join("");']);
	const print = 'import { fingerprint } from "./odd.mjs"; console.log(fingerprint);';
	const { stdout } = await run(process.execPath, ["--input-type=module", "--eval", print], { cwd: folder });
	expect(stdout).toMatch(/^[0-9a-f]{16}\{/);
	expect(JSON.parse(stdout.slice(16))).toEqual({ types });
});
