// The values of fields that only one side has.

import { Reader, type Writer } from "../wire/bits.js";
import { list, struct, zeros } from "../wire/compounds.js";
import type { Form } from "../wire/scalars.js";
import type { Shape } from "../wire/shape.js";
import { numberOf } from "./convert.js";

/** Returns a form that reads no bits, and gives a shape's default, or else its zero value. */
export function defaulted(shape: Shape): Form {
	const { type, form, fields, of } = shape;
	if (of && type === "array") return list(defaulted(of), shape.len, true);
	if (type === "struct") {
		const names = fields.map((field) => field.name);
		return struct(names, fields.map(defaulted));
	}
	const number = shape.default !== undefined && form.width ? numberOf(shape, shape.default) : 0;
	return {
		...form,
		least: 0,
		load: (_, out, at) => void out.fill(number, at, at + form.width),
		read(r) {
			r.weigh(32);
			return shape.default ?? form.build(zeros, 0);
		},
	};
}

/** Returns a function that writes a shape's default, or else its value that is nearest to zero. */
export function defaultWriter(shape: Shape): (w: Writer) => void {
	// It is not made ahead, since most types are never written.
	let value: unknown;
	return (w) => {
		value ??= defaulted(shape).read(new Reader());
		shape.form.write(w, value);
		w.flaw = "";
	};
}
