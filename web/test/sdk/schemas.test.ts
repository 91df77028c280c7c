// The Go and TypeScript clients on random pairs of schemas.
import type { Fields, MapKey, Value } from "dunlin";
import { expect, onTestFinished, test, vi } from "vitest";
import { narrowed } from "../../src/wire/scalars.js";
import { parseField, type Shape, structOf } from "../../src/wire/shape.js";
import { bytes, golden } from "./golden.js";
import { entry, fingerprintOf, run, Script, unplaced, welcome, withTemplate } from "./script.js";

type Description = { types: [{ fields: Record<string, unknown>[] }] };
/** The Go type of a value without parts, or those of a struct's fields or a map's Key and Value. */
type Kinds = string | { [name: string]: Kinds };

interface Pair {
	client: Description;
	server: Description;
	kinds: Kinds;
	arrivals: { bytes: string; bits: number; value: Fields; clamped: boolean }[];
	commands: { given: Fields; message: string; clamped: boolean }[];
}

const pairs = golden<Pair[]>("schemas");

function typesOf({ types: [{ fields }] }: Description): object[] {
	return ["Command", "Component", "Event"].map((name) => ({ name, kind: name.toLowerCase(), fields }));
}

function connect({ client, server }: Pair): Script {
	const script = new Script({ fingerprint: fingerprintOf(typesOf(client)) });
	script.say(welcome(typesOf(server)), unplaced(run(withTemplate(), 6, 1), 1, 1).bits(0, 1)).update();
	return script;
}

function silenceWarnings(): void {
	const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
	onTestFinished(() => warn.mockRestore());
}

/** Cuts values down to what the Go type or the page's type can hold. */
class Holder {
	clamped = false;
	/** Go has "" for an enum held as text both if the server lacks it and if that sent "". Only the latter is clamped. */
	unsure = false;

	constructor(private readonly side: "go" | "page") {}

	hold(value: Value, shape: Shape, kinds: Kinds): Value {
		const { type, of, names, fields } = shape;
		const kindOf = (name: string) => (kinds as Record<string, Kinds>)[name];
		if (type === "struct") {
			return Object.fromEntries(fields.map((f) => [f.name, this.hold((value as Fields)[f.name], f, kindOf(f.name))]));
		}
		if (of && value instanceof Map) {
			const held = ([key]: [MapKey, Value]) => this.hold(key, of.fields[0], kindOf("Key")) === key;
			return new Map([...value].filter(held).map(([key, item]) => [key, this.hold(item, of.fields[1], kindOf("Value"))]));
		}
		if (of) return (value as Value[]).map((item) => this.hold(item, of, kinds));
		if (names && value === "") {
			this.unsure = true;
			return names[0];
		}
		if (names) return this.side === "go" || names.includes(value as string) ? value : this.clamp(names[0]);
		if (type === "int" || type === "varint") return this.holdInteger(BigInt(value as number), shape, kinds as string);
		return this.side === "go" && kinds === "float32" ? Math.fround(value as number) : value;
	}

	private holdInteger(value: bigint, shape: Shape, kind: string): Value {
		if (this.side === "page" && shape.form.rounded) return narrowed(value);
		const signed = kind[0] === "i";
		const limit = 1n << BigInt(Number(kind.replace(/\D+/, "")) - (signed ? 1 : 0));
		const safe = BigInt(Number.MAX_SAFE_INTEGER);
		const [min, max] = this.side === "page" ? [-safe, safe] : [signed ? -limit : 0n, limit - 1n];
		return value < min || value > max ? this.clamp(narrowed(value < min ? min : max)) : narrowed(value);
	}

	private clamp(value: Value): Value {
		this.clamped = true;
		return value;
	}
}

test("a component and an event of another build arrive as in Go, as far as the types of both hold them", () => {
	silenceWarnings();
	let clamps = 0;
	pairs.forEach((pair, index) => {
		const script = connect(pair);
		const c = script.client;
		const shape = structOf(pair.client.types[0].fields.map((field) => parseField(field, 1)));
		const events: Fields[] = [];
		c.onEvent("Event", (event) => events.push(event));
		for (const { bytes: encoded, bits, value, clamped } of pair.arrivals) {
			const where = `pair ${index}, ${encoded}`;
			const before = c.clamped;
			const w = entry(0, 0).copy(bytes(encoded), 0, bits);
			script.say(run(w, 9, 1, 0).uint(2, 3).copy(bytes(encoded), 0, bits)).update();
			expect(c.ended, where).toBeUndefined();
			const got = c.component("Component").get(0) as Fields;
			expect(events.pop(), where).toEqual(got);

			const [inGo, onPage] = [new Holder("go"), new Holder("page")];
			expect(new Holder("page").hold(got, shape, pair.kinds), `${where} fits the page's types`).toEqual(got);
			const both = new Holder("go").hold(onPage.hold(value, shape, pair.kinds), shape, pair.kinds);
			expect(inGo.hold(got, shape, pair.kinds), where).toEqual(both);
			if (!onPage.unsure) expect(c.clamped > before || inGo.clamped, where).toBe(clamped || onPage.clamped);
			if (c.clamped > before) clamps++;
		}
		c.close();
	});
	expect(clamps).toBeGreaterThan(50);
});

test("a command for another build has the same bytes as in Go", () => {
	silenceWarnings();
	let clamps = 0;
	pairs.forEach((pair, index) => {
		const script = connect(pair);
		const c = script.client;
		for (const { given, message, clamped } of pair.commands) {
			const before = c.clamped;
			script.sent.length = 0;
			c.send("Command", given);
			script.update();
			expect([script.hasSent(bytes(message)), c.clamped > before], `pair ${index}, ${message}`).toEqual([true, clamped]);
			if (clamped) clamps++;
		}
		c.close();
	});
	expect(clamps).toBeGreaterThan(200);
});
