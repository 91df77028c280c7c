// Numbers, enums and strings, on their way between two forms that were not made for each other.

import type { Value } from "../game.js";
import { type Form, narrowed, round } from "../wire/scalars.js";
import type { Shape } from "../wire/shape.js";

const families: Record<string, string> = {
	int: "a number",
	varint: "a number",
	float: "a number",
	fixed: "a number",
	angle: "a number",
	enum: "a number",
	string: "text",
	array: "a list",
	quat: "a rotation",
	entity: "an entity",
	opaque: "an own encoding",
};

/** Returns words for the values of a shape. Those of one family convert to each other, as do any two enums. */
export function family({ type, text }: Shape): string {
	return text ? "text" : (families[type] ?? `a ${type}`);
}

/** Returns what a column holds for a value. */
export function numberOf({ names }: Shape, value: Value): number {
	return names ? names.indexOf(value as string) : Number(value);
}

const isInteger = ({ type }: Shape) => type === "int" || type === "varint";

/** Returns a function that gives a value of one shape in the terms of another, in whose range it need not lie. */
function translator(from: Shape, to: Shape, clamped: () => void): (value: Value) => Value {
	const { names } = to;
	const byName = family(to) === "text" || (names && from.names);
	if (byName && names) {
		const known = new Set<Value>(names);
		return (value) => {
			if (known.has(value)) return value;
			clamped();
			return names[0];
		};
	}
	if (byName || family(to) !== "a number") return (value) => value;
	if (names) {
		return (value) => {
			const index = round(Number(value));
			if (index < 0 || index >= names.length) clamped();
			return names[Math.min(Math.max(index, 0), names.length - 1)];
		};
	}
	if (!isInteger(to) || from.names) return (value) => numberOf(from, value);
	// Adding 0 turns −0 into 0.
	return (value) => (typeof value === "bigint" ? value : round(value as number) + 0);
}

/** Returns the nearest to an integer that a page's type holds: any if that has bigints, and otherwise a safe one. */
function heldInteger(value: number | bigint, own: Shape, clamped: () => void): number | bigint {
	if (Number.isSafeInteger(value)) return value;
	if (own.form.rounded) return narrowed(BigInt(value));
	clamped();
	return value < 0 ? Number.MIN_SAFE_INTEGER : Number.MAX_SAFE_INTEGER;
}

/** Returns a form with the server's bits and the page's values, for two shapes that have no parts and do not conflict. */
export function converted(own: Shape, sent: Shape, clamped: () => void): Form {
	const down = translator(sent, own, clamped);
	const up = translator(own, sent, clamped);
	const read: Form["read"] = isInteger(own)
		? (r) => heldInteger(down(sent.form.read(r)) as number | bigint, own, clamped)
		: (r) => down(sent.form.read(r));
	const load: Form["load"] = (r, out, at) => {
		out[at] = numberOf(own, read(r));
	};
	return {
		...own.form,
		least: sent.form.least,
		read,
		load: own.type === "quat" ? sent.form.load : load,
		write(w, value) {
			sent.form.write(w, up(value as Value));
			if (w.flaw) clamped();
			w.flaw = "";
		},
	};
}
