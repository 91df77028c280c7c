import { expect, test } from "vitest";
import { Ended } from "../../src/net/ended.js";
import { Reader, Writer } from "../../src/wire/bits.js";
import { parseSchema } from "../../src/wire/schema.js";
import { skip } from "../../src/wire/shape.js";
import { bytes, difference, golden } from "./golden.js";

interface Vector {
	given?: unknown;
	clamped?: boolean;
	bytes: string;
	/** Absent if Go refuses the bytes. */
	value?: unknown;
	bits?: number;
}

const { schema, fields } = golden<{ schema: unknown; fields: Record<string, Vector[]> }>("values");

test.each(parseSchema(JSON.stringify(schema))[0].shape.fields)("$name is written and read as Go does", (shape) => {
	const { name, form } = shape;
	expect(fields[name]).toHaveLength(50);
	for (const vector of fields[name]) {
		const data = bytes(vector.bytes);
		const r = new Reader().reset(data);
		if (vector.given !== undefined) {
			const w = new Writer();
			form.write(w, vector.given);
			expect(w.flaw !== "", vector.bytes).toBe(vector.clamped);
			// Only a hero's state is sent clamped, and that has no names or keys that could be unknown.
			if (!vector.clamped || !["Stance", "Labels"].includes(name)) expect(w.take(), vector.bytes).toEqual(data);
		}
		if (vector.value === undefined) {
			expect(() => form.read(r), vector.bytes).toThrow(Ended);
			continue;
		}
		// Go has one value for no bytes and for empty ones.
		const value = form.read(r);
		expect(difference(value ?? new Uint8Array(), vector.value, 0), vector.bytes).toBe("");
		expect(r.pos).toBe(vector.bits);
		skip(r.reset(data), shape);
		expect(r.pos).toBe(vector.bits);
		if (!form.width || form.rounded) continue;
		const numbers = new Float64Array(1 + form.width);
		form.load(r.reset(data), numbers, 1);
		expect(form.build(numbers, 1)).toEqual(value);
	}
});
