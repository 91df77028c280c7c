import type { Fields, Item, Value } from "dunlin";
import { expect, test } from "vitest";
import { Writer } from "../../src/wire/bits.js";
import { parseField, structOf } from "../../src/wire/shape.js";
import { entry, fingerprintOf, frame, run, Script, unplaced, welcome, withTemplate } from "./script.js";

const byte = { type: "int", min: "0", max: "255" };
const struct = (fields: Record<string, object>) => ({
	type: "struct",
	fields: Object.entries(fields).map(([name, form]) => ({ name, ...form })),
});
const { fields } = struct({
	Tiles: { type: "list", len: 100_000, of: byte },
	Prices: { type: "map", len: 20, of: struct({ Key: { type: "string", len: 4 }, Value: struct({ N: byte }) }) },
	Belt: struct({ Ammo: { type: "array", len: 3, of: byte } }),
});
const { form } = structOf(fields.map((field) => parseField(field, 1)));
const types = [{ name: "Bag", kind: "component", fields }];

type Bag = { Tiles: number[]; Prices: Map<string, Fields>; Belt: { Ammo: number[] } };
const start = (): Bag => ({ Tiles: [1, 2, 3, 4], Prices: new Map([["b", { N: 1 }]]), Belt: { Ammo: [0, 0, 0] } });

function set(bag: Bag): Writer {
	const w = entry(0, 0);
	form.write(w, bag);
	return w;
}

/** Returns a client whose one entity has a bag, and the list of the items that it has been told of. */
function watching(bag: Bag, own?: object[]): [Script, Item[]] {
	const script = new Script({ fingerprint: own && fingerprintOf(own) });
	const told: Item[] = [];
	script.client.onItem(own ? "Sack" : "Bag", (_, item) => told.push(item));
	script.say(welcome(types), unplaced(run(withTemplate(), 6, 1), 1, 1).bits(0, 1), set(bag)).update();
	return [script, told];
}

test.each<[string, (bag: Bag) => unknown, ...unknown[][]]>([
	["nothing", () => {}],
	["a set", (bag) => bag.Tiles.fill(3, 1, 2), ["Tiles", "changed", 1]],
	["an append", (bag) => bag.Tiles.push(4), ["Tiles", "added", 4]],
	["an insertion", (bag) => bag.Tiles.unshift(9), ["Tiles", "added", 0]],
	["a removal", (bag) => bag.Tiles.splice(1, 1), ["Tiles", "removed", 1]],
	["a queue that moves on", (bag) => bag.Tiles.shift() && bag.Tiles.push(5), ["Tiles", "removed", 0], ["Tiles", "added", 3]],
	["a set within a struct", (bag) => bag.Belt.Ammo.fill(1, 2), ["Belt.Ammo", "changed", 2]],
	["a new key", (bag) => bag.Prices.set("a", { N: 1 }), ["Prices", "added", 0, "a"]],
	["a new value", (bag) => bag.Prices.set("b", { N: 2 }), ["Prices", "changed", 0, "b"]],
	["a key less", (bag) => bag.Prices.delete("b"), ["Prices", "removed", 0, "b"]],
])("%s is told as just that", (_, change, ...want) => {
	const [script, told] = watching(start());
	const bag = start();
	change(bag);
	script.say(set(bag)).update();
	expect(told).toEqual(want.map(([field, change, index, key]) => ({ field, change, index, key })));
});

test("made in order, the changes lead from the value of the update before to the latest", () => {
	let seed = 1;
	const random = (n: number) => {
		seed = (seed * 48271) % 0x7fffffff;
		return seed % n;
	};
	const bag = start();
	const [script, told] = watching(bag);
	const copy = start();
	for (let round = 0; round < 500; round++) {
		for (let frames = random(6); frames > 0; frames--) {
			bag.Tiles.splice(random(bag.Tiles.length + 1), random(3), ...Array.from({ length: random(4) }, () => random(3)));
			bag.Belt.Ammo[random(3)] = random(2);
			bag.Prices.set("abcdefé😀".match(/./gu)?.[random(8)] ?? "", { N: random(2) }).delete("abcdefé"[random(7)]);
			script.say(set(bag));
		}
		const latest = script.update().component("Bag").get(0) as Bag;
		for (const { field, change, index, key } of told.splice(0)) {
			const list = (of: Bag): Value[] => (field === "Tiles" ? of.Tiles : of.Belt.Ammo);
			const items = change === "removed" ? [] : [list(latest)[index]];
			if (typeof key !== "string") list(copy).splice(index, change === "added" ? 0 : 1, ...items);
			else if (change === "removed") expect(copy.Prices.delete(key)).toBe(true);
			else {
				expect(copy.Prices.has(key)).toBe(change === "changed");
				copy.Prices.set(key, latest.Prices.get(key) as Fields);
			}
		}
		expect(copy).toEqual(bag);
	}
});

test("a component that goes or comes takes its items along, but an entity that leaves tells of none", () => {
	const [script, told] = watching(start());
	const after = (...frames: Writer[]) => script.say(...frames).update() && told.splice(0).map((item) => item.change);
	expect(after(entry(0, 2))).toEqual(Array(8).fill("removed"));
	expect(after(set(start()))).toEqual(Array(8).fill("added"));
	expect(after(entry(0, 2), run(frame(2), 3, 1, 1).bits(0, 2))).toEqual([]);
});

test("an edit decodes only the field that it touches, and is told by the page's names", () => {
	const own = [
		{ name: "Sack", was: ["Bag"], kind: "component", fields: [fields[1], { ...fields[0], name: "Floor", was: ["Tiles"] }] },
	];
	const [script, told] = watching({ ...start(), Tiles: Array(70_000).fill(1) }, own);
	const sack = script.client.component("Sack");
	const before = sack.get(0) as Fields;
	const kept = new Writer().uint(70_000, 3).pos + 8 * 50_000;
	script.say(entry(0, 4).uint(kept, 6).uint(8, 4).uint(0, 0).bits(9, 8).bits(0, 1)).update();
	expect(told).toEqual([{ field: "Floor", change: "changed", index: 50_000, key: undefined }]);
	expect(sack.get(0)?.Floor).toEqual((before.Floor as number[]).with(50_000, 9));
	expect(sack.get(0)?.Prices).toBe(before.Prices);
});

test("a map in a command must be a Map, within its limits", () => {
	const c = new Script().say(welcome([{ name: "Sell", kind: "command", fields: [fields[1]] }])).update();
	const sell = (Prices: Value) => () => c.send("Sell", { Prices });
	expect(sell({ a: { N: 1 } })).toThrow("Sell.Prices is an object, but must be a Map");
	expect(sell(new Map([["a", { N: 256 }]]))).toThrow("Sell.Prices[a].N is 256");
	expect(sell(new Map([["apples", { N: 1 }]]))).toThrow("Sell.Prices has a key that has 6 bytes");
	expect(sell(new Map(Array.from({ length: 21 }, (_, i) => [`${i}`, { N: 1 }])))).toThrow("has 21 items");
});
