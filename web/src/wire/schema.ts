import { type Json, names, need, objects, only, parseObject, whole } from "./json.js";
import { distinct, maxBits, type Named, parseField, parseNamed, type Shape, structOf } from "./shape.js";

export type Kind = "component" | "command" | "event" | "input";

/** A type as a description gives it. */
export interface Described extends Named {
	index: number;
	/** A shared value counts as a component. */
	kind: Kind;
	/** A struct of all its fields. */
	shape: Shape;
	/** That of each field. Fields of equal scope travel together, and "" is scope 0. */
	scopes: string[];
}

function parseScope(field: Json): string {
	const to = field.to === undefined ? "" : names([field.to])[0];
	const band = field.band === undefined ? "" : whole(field.band, 0, 7, "band");
	return to || band !== "" ? `${to}|${band}` : "";
}

function parseType(json: Json, index: number): Described {
	only(json, "name was kind fields");
	need(["component", "shared", "command", "event", "input"].includes(json.kind as string), "kind of type");
	const fields = objects(json.fields, 0, 64, "list of fields");
	const shape = structOf(fields.map((field) => parseField(field, 1, json.kind === "component" ? "to band" : "")));
	need(shape.form.least <= maxBits, "size of value");
	const kind = (json.kind === "shared" ? "component" : json.kind) as Kind;
	return { ...parseNamed(json), index, kind, shape, scopes: fields.map(parseScope) };
}

/** Reads a description: the server's, or the one that a page's types were generated from. */
export function parseSchema(description: string): Described[] {
	const json = parseObject(description);
	only(json, "types");
	const types = distinct(objects(json.types, 0, 4096, "list of types").map(parseType));
	const inputs = types.filter((type) => type.kind === "input");
	need(inputs.length <= 1 && inputs.every((type) => type.shape.form.least <= 512), "input");
	need(new Set(["", ...types.flatMap((type) => type.scopes)]).size <= 16, "number of scopes");
	for (const [name, width] of Object.entries({ "motion.Rotation": 4, "motion.Scale": 3 })) {
		const type = types.find((other) => other.name === name);
		need(type?.kind === "component" && type.shape.fields.length === 1 && type.shape.form.width === width, name);
	}
	return types;
}
