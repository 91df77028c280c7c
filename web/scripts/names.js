// Finds the names of properties that the SDK's bundle may shorten, because nothing outside it knows them.
import { execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const web = fileURLToPath(new URL("..", import.meta.url));

/** The files whose classes a game uses directly. */
const publicClasses = ["client.ts", "entities.ts", "net/ended.ts"];
/** The files that read the server's JSON, by its keys. */
const jsonReaders = ["wire/schema.ts", "wire/shape.ts", "wire/welcome.ts"];

/** @param {string} path */
const withoutComments = (path) => readFileSync(path, "utf8").replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, "");

/** @param {string} name */
const source = (name) => withoutComments(join(web, "src", name));

/**
 * Returns the first group of each match.
 * @param {string} text
 * @param {RegExp} pattern
 */
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** @param {string[]} texts */
const words = (texts) => texts.flatMap((text) => captures(text, /(\w+)/g));

/** Returns the members of all that the language and the browser define. */
function platformNames() {
	const files = execSync("npx tsc --listFilesOnly", { cwd: web, encoding: "utf8" }).split(/\r?\n/);
	const libraries = files.filter((path) => /[\\/]lib\.[\w.]+\.d\.ts$/.test(path));
	return libraries.flatMap((path) => captures(withoutComments(path), /(\w+)\??[:(<]/g));
}

/** Matches the members of the SDK's classes, but for the names that the platform, a game or the server may also use. */
export function internalNames() {
	const files = readdirSync(join(web, "src"), { recursive: true, encoding: "utf8" });
	const sdk = files.filter((name) => name.endsWith(".ts") && !/^(page|pixi|represent|three)\b/.test(name));
	const statements = sdk.flatMap((name) => source(name).split(/\n(?=\w)/));
	const classes = statements.filter((text) => /^(export )?class /.test(text));
	const members = classes.flatMap((text) => captures(text, /(?:^\t|private |protected |readonly |\tget )(\w+)(?=[:(<]| =)/gm));

	const typesAndTables = statements.filter((text) => /^(export )?(interface|type) |^export const /.test(text));
	const signatures = publicClasses.flatMap((name) => captures(source(name), /^\t(?!private|protected)(\w.*)/gm));
	const known = new Set([...platformNames(), ...words([...typesAndTables, ...signatures, ...jsonReaders.map(source)])]);
	return new RegExp(`^(${members.filter((name) => !known.has(name)).join("|")})$`);
}
