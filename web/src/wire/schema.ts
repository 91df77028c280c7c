import { malformed } from "../net/ended.js";
import { list, opaque, struct, text } from "./compounds.js";
import { angle, bool, enumeration, type Form, fixed, float, integer, quat } from "./scalars.js";

export type Kind = "component" | "command" | "event" | "input";

export interface Field {
	name: string;
	form: Form;
	/** Fields of equal scope travel together. "" is scope 0. */
	scope: string;
}

export interface Type {
	name: string;
	index: number;
	/** A shared value counts as a component. */
	kind: Kind;
	fields: Field[];
	/** All fields, in order. */
	form: Form;
}

export type Json = Record<string, unknown>;

/** Ends the session unless something about the welcome holds. */
export function need(holds: unknown, what: string): asserts holds {
	if (!holds) malformed(`the welcome has a bad ${what}`);
}

export function whole(value: unknown, min: number, max: number, what: string): number {
	need(typeof value === "number" && Number.isInteger(value) && value >= min && value <= max, what);
	return value;
}

export function objects(value: unknown, min: number, max: number, what: string): Json[] {
	need(Array.isArray(value) && value.every((item) => item && typeof item === "object"), what);
	whole(value.length, min, max, what);
	return value;
}

function names(values: unknown): string[] {
	need(Array.isArray(values) && new Set(values).size === values.length, "list of names");
	for (const name of values) need(typeof name === "string" && /^[^|\p{Cc}]{1,128}$/u.test(name), "name");
	return values;
}

function decimal(value: unknown): bigint {
	need(typeof value === "string" && /^-?\d{1,20}$/.test(value), "number");
	return BigInt(value);
}

function only(json: Json, keys: string): void {
	const allowed = keys.split(" ");
	for (const key of Object.keys(json)) need(allowed.includes(key), `key, ${JSON.stringify(key.slice(0, 32))}`);
}

const maxBits = 8 << 20;

/** Reads the description of a value, which may also have some other keys. */
function parseForm(json: Json, depth: number, others: string): Form {
	const keys = (own: string) => only(json, `type ${others} ${own}`);
	const len = () => whole(json.len, 1, maxBits, "len");
	const floatBits = () => (json.bits === 32 ? 32 : whole(json.bits, 64, 64, "number of bits"));
	need(depth <= 16, "depth of nesting");
	switch (json.type) {
		case "bool":
			keys("");
			return bool;
		case "entity":
			keys("");
			return integer(0n, 0xffffffffn, 12);
		case "int":
		case "varint": {
			keys("min max");
			const [min, max] = [json.min, json.max].map(decimal);
			need(min <= max && min >= -(2n ** 63n) && max < 2n ** (min < 0 ? 63n : 64n), "range");
			return integer(min, max, json.type === "int" ? undefined : 7);
		}
		case "enum": {
			keys("names");
			const all = names(json.names);
			need(all.length, "enum");
			return enumeration(all);
		}
		case "float":
			keys("bits");
			return float(floatBits());
		case "fixed": {
			keys("min max step scale bits");
			const [min, max, step, scale] = [json.min, json.max, json.step, json.scale].map((n) =>
				whole(Number(decimal(n)), -(2 ** 52), 2 ** 52, "range"),
			);
			need(step > 0 && scale > 0 && step <= max - min, "range");
			return fixed(min, max, step, scale, floatBits() === 32);
		}
		case "angle":
		case "quat":
			keys("bits");
			return (json.type === "angle" ? angle : quat)(whole(json.bits, 2, 20, "number of bits"));
		case "string":
		case "opaque":
			keys("len");
			return (json.type === "string" ? text : opaque)(len());
		case "list":
		case "array": {
			keys("len of");
			const of = parseForm(objects([json.of], 1, 1, "list")[0], depth + 1, "");
			need(len() * of.least <= maxBits, "size of value");
			return list(of, len(), json.type === "array");
		}
		case "struct": {
			keys("fields");
			const fields = objects(json.fields, 1, maxBits, "struct");
			const forms = fields.map((field) => parseForm(field, depth + 1, "name"));
			return struct(names(fields.map((field) => field.name)), forms);
		}
	}
	return malformed("the welcome has a field of an unknown type");
}

function parseType(json: Json, index: number): Type {
	only(json, "name kind fields");
	need(["component", "shared", "command", "event", "input"].includes(json.kind as string), "kind of type");
	const described = objects(json.fields, 0, 64, "list of fields");
	const fieldNames = names(described.map((field) => field.name));
	const fields = described.map((field, i): Field => {
		const to = field.to === undefined ? "" : names([field.to])[0];
		const band = field.band === undefined ? "" : whole(field.band, 0, 7, "band");
		const form = parseForm(field, 1, json.kind === "component" ? "name to band" : "name");
		return { name: fieldNames[i], form, scope: to || band !== "" ? `${to}|${band}` : "" };
	});
	const form = struct(
		fieldNames,
		fields.map((field) => field.form),
	);
	need(form.least <= maxBits, "size of value");
	return { name: json.name as string, index, kind: (json.kind === "shared" ? "component" : json.kind) as Kind, fields, form };
}

/** The types that a server describes. */
export class Schema {
	readonly types: Type[];
	readonly input: Type | undefined;
	readonly byName: Map<string, Type>;

	constructor(description: unknown) {
		const [json] = objects([description], 1, 1, "schema");
		only(json, "types");
		const described = objects(json.types, 0, 4096, "list of types");
		names(described.map((type) => type.name));
		this.types = described.map(parseType);
		this.byName = new Map(this.types.map((type) => [type.name, type]));
		const inputs = this.types.filter((type) => type.kind === "input");
		need(inputs.length <= 1 && inputs.every((type) => type.form.least <= 512), "input");
		this.input = inputs[0];
		need(new Set(["", ...this.types.flatMap((type) => type.fields.map((field) => field.scope))]).size <= 16, "number of scopes");
		for (const [name, width] of Object.entries({ "motion.Rotation": 4, "motion.Scale": 3 })) {
			const type = this.byName.get(name);
			need(type?.kind === "component" && type.fields.length === 1 && type.form.width === width, name);
		}
	}

	/** Returns a type that the game has named, or throws an error that lists those there are. */
	find(name: string, kind: Kind): Type {
		const type = this.byName.get(name);
		if (type?.kind === kind) return type;
		const others = this.types.filter((other) => other.kind === kind).map((other) => other.name);
		throw new RangeError(`the server has no ${kind} ${JSON.stringify(name)}; it has ${others.slice(0, 20).join(", ") || "none"}`);
	}
}
