// Turns the declarations that tsc emits into facts, one to a line, so that what is added compatibly makes only new ones.
// It relies on tsc's layout: a statement starts a line, and a member is indented by four spaces.

import { posix } from "node:path";

/** Returns the declarations of a module, without comments, by a path such as "three/index.js". */
export type Read = (path: string) => string;

interface Found {
	path: string;
	text: string;
	/** Only its type is exported. */
	typeOnly: boolean;
}

const declaration = /^(?:export )?(?:declare )?(?:abstract )?(class|interface|type|const|function) (\w+)/;

/** The interfaces that only the client implements. Any other breaks its users if it gains a member that is not optional. */
const ours = ["Column", "Component", "Count", "Item", "Look", "Prediction", "Stats", "Actor"];

const oneLine = (text: string) => text.replace(/\s+/g, " ").replace(/; \}/g, " }").trim().replace(/;$/, "");

const statements = (read: Read, path: string) => read(path).split(/\n(?=\w)/);

/** Returns the names that a module imports or passes on from our other modules. */
function links(read: Read, path: string, verb: "import" | "export") {
	return statements(read, path).flatMap((text) => {
		const [, all, list, from] = text.match(new RegExp(`^${verb} (type )?\\{(.*)\\} from "(\\..*)"`)) ?? [];
		if (!from && text.startsWith("export *")) throw new Error(`${path} has to name what it exports`);
		return (list?.split(",") ?? []).map((item) => {
			const [, one, source, alias] = item.match(/(type )?(\w+)(?: as (\w+))?/) ?? [];
			return { name: alias ?? source, source, from: posix.join(posix.dirname(path), from), typeOnly: !!(all ?? one) };
		});
	});
}

function find(read: Read, path: string, name: string, typeOnly = false): Found[] {
	const link = [...links(read, path, "export"), ...links(read, path, "import")].find((l) => l.name === name);
	if (link) return find(read, link.from, link.source, typeOnly || link.typeOnly);
	return statements(read, path)
		.filter((text) => text.match(declaration)?.[2] === name)
		.map((text) => ({ path, text, typeOnly }));
}

function factsOf({ text, typeOnly }: Found): string[] {
	const [, kind, name] = text.match(declaration) ?? [];
	const bare = text.replace(/^(export )?(declare )?/, "").trim();
	const [, words] = oneLine(bare).match(/^type \w+ = ("[^"]*"(?: \| "[^"]*")+)$/) ?? [];
	if (words) return words.split(" | ").map((word) => `${name} may be ${word}`);
	const [, head, body] = bare.match(/^([^\n]*) \{\n(.*)\};?$/s) ?? [];
	if (!head || kind === "function" || kind === "type") return [`${name}: ${oneLine(bare)}`];
	const members = body
		.split(/^(?= {4}[^\s}])/m)
		.map(oneLine)
		.filter((member) => member && !member.startsWith("private "));
	const facts = [
		`${name}: ${head}`,
		...members.map((member) => `${name}.${member.replace(/^(readonly|get|set|protected|static) (.*)/, "$2 ($1)")}`),
	];
	if (kind === "class" && !typeOnly) facts.push(`${name} is a value`);
	if (kind === "interface" && !ours.includes(name)) {
		const needed = members.flatMap((member) => member.match(/^(?:readonly )?(\w+)[:(<]/)?.[1] ?? []);
		facts.push(`${name} needs { ${needed.sort().join(", ")} }`);
	}
	return facts;
}

/** Describes the entry points, which are given by name. `leaks` are the types that they use, and that none of them exports. */
export function describe(read: Read, entries: Record<string, string>): { facts: string[]; leaks: string[] } {
	const exported = Object.entries(entries).flatMap(([entry, path]) =>
		links(read, path, "export").flatMap(({ name }) => find(read, path, name).map((found) => ({ entry, ...found }))),
	);
	const leaks = exported.flatMap((found) => {
		const used =
			factsOf(found)
				.join(" ")
				.match(/\b[A-Z]\w+|(?<=typeof )\w+/g) ?? [];
		const hidden = (name: string) => find(read, found.path, name).some(({ text }) => !exported.some((e) => e.text === text));
		return used.filter(hidden).map((name) => `${name} in ${found.path}`);
	});
	const facts = exported.flatMap((found) => factsOf(found).map((fact) => `${found.entry} ${fact}`));
	return { facts: [...new Set(facts)].sort(), leaks: [...new Set(leaks)] };
}
