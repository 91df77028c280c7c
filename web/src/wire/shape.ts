import type { Value } from "../game.js";
import { malformed } from "../net/ended.js";
import { type Reader, Writer } from "./bits.js";
import { list, map, opaque, readCount, struct, text } from "./compounds.js";
import { decimal, type Json, names, need, objects, only, whole } from "./json.js";
import { angle, bool, enumeration, type Form, fixed, float, integer, narrowed, quat } from "./scalars.js";

/** The most bits that a type's value may take. */
export const maxBits = 8 << 20;

const varintOrder = 7;

/** What something is called, and what it was called in earlier builds. */
export interface Named {
	name: string;
	was: string[];
}

/** A value as a description gives it. The items of a collection have no name. */
export interface Shape extends Named {
	type: string;
	form: Form;
	/** It is equal for values that are encoded alike, their parts aside. */
	layout: string;
	/** The bits that each value takes, or 0 if that varies. */
	size: number;
	/** The most items or bytes, or 0. */
	len: number;
	/** The order of the code of a varint or an entity. */
	order?: number;
	/** The names of an enum, and whether the game holds it as a string. */
	names?: string[];
	text?: boolean;
	default?: Value;
	/** It is empty unless this is a struct. */
	fields: Shape[];
	of?: Shape;
	/** It is or holds a list, an array or a map. */
	hasItems: boolean;
}

/** Reads the names of a type or a field. */
export function parseNamed(json: Json): Named {
	return { name: names([json.name])[0], was: names(json.was ?? []) };
}

/** Checks that a name, present or former, finds only one of some things. */
export function distinct<T extends Named>(all: T[]): T[] {
	names(all.flatMap(({ name, was }) => [name, ...was]));
	return all;
}

function scalar(form: Form, size = form.least): Partial<Shape> & { form: Form } {
	return { form, size };
}

/** Reads the part of a description that depends on its type. `keys` refuses all but the keys that it is given. */
function parseForm(json: Json, depth: number, keys: (own: string) => void): Partial<Shape> & { form: Form } {
	const len = () => whole(json.len, 1, maxBits, "len");
	const floatBits = () => (json.bits === 32 ? 32 : whole(json.bits, 64, 64, "number of bits"));
	switch (json.type) {
		case "bool":
			keys("default");
			return scalar(bool);
		case "entity": {
			keys("bits");
			const order = whole(json.bits, 1, 31, "number of bits");
			return { form: integer(0n, 0xffffffffn, order), order };
		}
		case "int":
		case "varint": {
			keys("min max default");
			const [min, max] = [json.min, json.max].map(decimal);
			need(min <= max && min >= -(2n ** 63n) && max < 2n ** (min < 0 ? 63n : 64n), "range");
			return json.type === "int" ? scalar(integer(min, max)) : { form: integer(min, max, varintOrder), order: varintOrder };
		}
		case "enum": {
			keys("names text default");
			const all = names(json.names);
			need(all.length && typeof (json.text ?? false) === "boolean", "enum");
			return { ...scalar(enumeration(all)), names: all, text: json.text === true };
		}
		case "float":
			keys("bits default");
			return scalar(float(floatBits()));
		case "fixed": {
			keys("min max step scale bits default");
			const [min, max, step, scale] = [json.min, json.max, json.step, json.scale].map((n) =>
				whole(Number(decimal(n)), -(2 ** 52), 2 ** 52, "range"),
			);
			need(step > 0 && scale > 0 && step <= max - min, "range");
			return scalar(fixed(min, max, step, scale, floatBits() === 32));
		}
		case "angle":
			keys("bits default");
			return scalar(angle(whole(json.bits, 2, 20, "number of bits")));
		case "quat":
			keys("bits");
			return scalar(quat(whole(json.bits, 2, 20, "number of bits")));
		case "string":
			keys("len default");
			return { form: text(len()), len: len() };
		case "opaque":
			keys("len");
			return { form: opaque(len()), len: len() };
		case "list":
		case "array":
		case "map":
			keys("len of");
			return collection(json.type, len(), parseShape(objects([json.of], 1, 1, "list")[0], depth + 1, ""));
		case "struct":
			keys("fields");
			return structOf(objects(json.fields, 1, maxBits, "struct").map((field) => parseField(field, depth + 1)));
	}
	return malformed("the schema has a field of an unknown type");
}

function collection(type: string, len: number, of: Shape): Partial<Shape> & { form: Form } {
	need(len * of.form.least <= maxBits, "size of value");
	const common = { len, of, hasItems: true };
	if (type === "list") return { ...common, form: list(of.form, len, false) };
	if (type === "array") return { ...common, form: list(of.form, len, true), size: len * of.size };
	const [key, value] = of.fields;
	need(of.fields.length === 2 && key.name === "Key" && value.name === "Value", "map");
	need(["int", "varint", "string"].includes(key.type), "map");
	return { ...common, form: map(key.form, value.form, len) };
}

/** Returns the shape of some fields in order, without a name. */
export function structOf(fields: Shape[]): Shape {
	const form = struct(
		distinct(fields).map((field) => field.name),
		fields.map((field) => field.form),
	);
	const size = fields.every((field) => field.size) ? form.least : 0;
	const hasItems = fields.some((field) => field.hasItems);
	return { name: "", was: [], type: "struct", layout: "", len: 0, form, size, fields, hasItems };
}

function parseDefault({ type, form }: Shape, given: unknown): Value {
	need(typeof given === "string", "default");
	let value: Value = given;
	if (type === "bool" && (given === "true" || given === "false")) value = given === "true";
	else if (type === "int" || type === "varint") value = narrowed(decimal(given));
	else if (type !== "enum" && type !== "string") value = Number(given);
	const w = new Writer();
	form.write(w, value);
	need(!w.flaw, "default");
	return value;
}

/** Reads the description of a value, which may also have some other keys. */
function parseShape(json: Json, depth: number, others: string): Shape {
	need(depth <= 16, "depth of nesting");
	const shape: Shape = {
		name: "",
		was: [],
		type: json.type as string,
		layout: JSON.stringify([json.type, json.min, json.max, json.step, json.scale, json.bits, json.len, json.names, !json.text]),
		size: 0,
		len: 0,
		fields: [],
		hasItems: false,
		...parseForm(json, depth, (own) => only(json, `type ${others} ${own}`)),
	};
	if (json.default !== undefined) shape.default = parseDefault(shape, json.default);
	return shape;
}

/** Reads the description of a field, which may also have some other keys. */
export function parseField(json: Json, depth: number, others = ""): Shape {
	return { ...parseShape(json, depth, `name was ${others}`), ...parseNamed(json) };
}

/** Passes over a value. It checks the lengths, but not what lies within them. */
export function skip(r: Reader, shape: Shape): void {
	const { size, len, order, of, fields } = shape;
	if (size) r.skip(size);
	else if (order) r.skip(r.zeros(order) + order);
	else if (of) skipMany(r, of, readCount(r, len, shape.type === "array", of.form.least));
	else if (!len) for (let i = 0; i < fields.length; i++) skip(r, fields[i]);
	else if (shape.type === "string" || r.flag()) r.skip(8 * r.length(len));
}

export function skipMany(r: Reader, shape: Shape, count: number): void {
	if (shape.size) r.skip(count * shape.size);
	else for (let i = 0; i < count; i++) skip(r, shape);
}
