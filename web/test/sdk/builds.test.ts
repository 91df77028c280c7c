// A page on a server of another build. schemas.test.ts has the conversion of values.
import { expect, onTestFinished, test, vi } from "vitest";
import { Writer } from "../../src/wire/bits.js";
import { entry, fingerprintOf, frame, hex, run, Script, unplaced, welcome, withTemplate } from "./script.js";

const byte = { type: "int", min: "0", max: "255" };
const huge = { type: "int", min: "0", max: "18446744073709551615" };
const type = (kind: string, name: string, ...fields: object[]) => ({ name, kind, fields });

/** Returns a page with some types, or none, on a server with others. It holds one entity. */
function joined(own: object[] | undefined, served: object[]): Script {
	const script = new Script({ fingerprint: own && fingerprintOf(own) });
	script.say(welcome(served), unplaced(run(withTemplate(), 6, 1), 1, 1).bits(0, 1)).update();
	return script;
}

function warnings() {
	const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
	onTestFinished(() => warn.mockRestore());
	return warn.mock.calls;
}

test("only a page with types of its own accepts a schema, and a server of its own build need send none", () => {
	const types = [type("component", "Health")];
	expect([joined(types, []).hasSent(hex("0e")), joined(undefined, []).hasSent(hex("0e"))]).toEqual([true, false]);
	const same = new Script({ fingerprint: fingerprintOf(types), payload: "a" }).say(welcome()[1]);
	expect([same.update().declares("Health"), same.hasSent(hex("0e"))]).toEqual([true, false]);
	expect(same.hasSent(hex("05 0123456789abcdef 61"))).toBe(true);
});

test("a conflict is a mismatch that names each field, and the schema is not accepted", () => {
	const list = (of: object) => ({ name: "Slots", type: "list", len: 2, of });
	const own = [type("component", "Bag", list(byte)), type("event", "Boom")];
	const script = joined(own, [type("shared", "Bag", list({ type: "string", len: 3 })), type("command", "Boom")]);
	expect(script.client.ended?.message).toBe(
		"mismatch: the schemas conflict: Bag.Slots[]: the client has a number, the server has text; " +
			"Boom: the client has it as event, the server as command",
	);
	expect([script.hasSent(hex("0e")), ...(script.sent.at(-1) ?? []).slice(0, 2)]).toEqual([false, 0x42, 4]);
});

test("a type that the server lacks never arrives, and one that the page lacks is skipped", () => {
	const own = [type("component", "Mana", { name: "N", ...byte }), type("event", "Spell"), type("input", "Keys")];
	const script = new Script({ fingerprint: fingerprintOf(own) });
	const c = script.client;
	const called = vi.fn();
	c.onChange("Mana", called);
	c.onItem("Mana", called);
	c.onEvent("Spell", called);
	const served = [type("component", "Aura", { name: "N", ...byte }), type("event", "Boom", { name: "N", ...byte })];
	script.say(welcome(served), unplaced(run(withTemplate(), 6, 1), 1, 1).bits(0, 1));
	script.say(run(entry(0, 0).bits(7, 8), 9, 1, 0).uint(1, 3).bits(9, 8), hex("03 00")).update();
	c.setInput({});
	for (let i = 0; i < 20; i++) c.sendInput({});
	script.update(200);
	const mana = c.component("Mana");
	expect([c.ended, c.count, mana.get(0), mana.field("N").data[0], called.mock.calls]).toEqual([undefined, 1, undefined, 0, []]);
	expect([c.declares("Mana"), c.declares("Aura"), script.sent.some((packet) => packet[0] === 0x49)]).toEqual([
		false,
		true,
		false,
	]);
	expect(() => c.component("Aura")).toThrow('the page\'s schema has no component "Aura"');
});

test("a field that the server lacks has its default for as long as the entity has the component", () => {
	const own = [type("component", "Cargo", { name: "Lid", ...byte, default: "3" }, { name: "Ore", ...byte })];
	const script = joined(own, [type("component", "Cargo", { name: "Ore", ...byte, to: "owner" }, { name: "Ice", ...byte })]);
	const cargo = script.client.component("Cargo");
	const after = (w: Writer) => script.say(w).update() && [cargo.get(0), cargo.field("Lid").data[0]];
	expect(after(entry(1, 0).bits(9, 8))).toEqual([{ Lid: 3, Ore: 0 }, 3]);
	expect(after(entry(0, 0).bits(5, 8))).toEqual([{ Lid: 3, Ore: 5 }, 3]);
	expect(after(entry(0, 3))).toEqual([{ Lid: 3, Ore: 0 }, 3]);
	expect(after(entry(1, 2))).toEqual([undefined, 0]);
});

test("what the page's type cannot hold is clamped, counted, and warned of once for each field", () => {
	const warned = warnings();
	const stance = (...names: string[]) => ({ name: "Stance", type: "enum", names, text: true });
	const own = [type("component", "Unit", { name: "Gold", ...byte }, stance("hold", "roam"))];
	const script = joined(own, [type("component", "Unit", { name: "Gold", ...huge }, stance("roam", "flee"))]);
	const after = (gold: number, index: number) =>
		script.say(entry(0, 0).bits(gold, 64).bits(index, 1)).update().component("Unit").get(0);
	expect([after(70_000, 0), script.client.clamped]).toEqual([{ Gold: 70_000, Stance: "roam" }, 0]);
	expect(after(2 ** 60, 1)).toEqual({ Gold: Number.MAX_SAFE_INTEGER, Stance: "hold" });
	after(2 ** 61, 0);
	expect(script.client.clamped).toBe(3);
	expect(warned).toEqual([[expect.stringContaining("Unit.Gold")], [expect.stringContaining("Unit.Stance")]]);
});

test("rotations, references and own encodings follow the server's forms", () => {
	warnings();
	const fields = (bits: number, len: number) => [
		{ name: "Turn", type: "quat", bits },
		{ name: "Of", type: "entity", bits },
		{ name: "Own", type: "opaque", len },
	];
	const types = (bits: number, len: number) => [
		type("command", "Do", ...fields(bits, len)),
		type("component", "Is", ...fields(bits, len)),
	];
	const script = joined(types(12, 2), types(4, 1));
	const write = (w: Writer) => w.bits(3, 2).bits(0x777, 12).uint(300, 4);
	const c = script.say(write(entry(0, 0)).bits(1, 1).uint(1, 3).bits(9, 8)).update();
	const value = { Turn: { X: 0, Y: 0, Z: 0, W: 1 }, Of: 300, Own: hex("09") };
	expect(c.component("Is").get(0)).toEqual(value);
	c.send("Do", { ...value, Own: hex("01 02") });
	script.update();
	// The encoding is too long, so it is left out, and the command says that it was clamped.
	expect(script.hasSent(write(new Writer().bits(7, 8).uint(0, 3)).bits(0b10, 2).take())).toBe(true);
});

test("a page without types finds a type and a field by a former name too", () => {
	const script = new Script();
	const changed: string[] = [];
	for (const name of ["Life", "Health"]) script.client.onChange(name, () => changed.push(name));
	const health = { ...type("component", "Health", { name: "HP", was: ["Points"], ...byte }), was: ["Life"] };
	const c = script.say(welcome([health]), unplaced(run(withTemplate(), 6, 1), 1, 1).bits(0, 1), entry(0, 0).bits(7, 8)).update();
	expect([c.declares("Life"), c.component("Life").field("Points").data[0], changed]).toEqual([true, 7, ["Health", "Life"]]);
	expect(c.component("Life")).toBe(c.component("Health"));
});

test("a present name is paired before a former one", () => {
	const own = [type("component", "T", { name: "A", was: ["B"], ...byte }, { name: "C", ...byte })];
	const script = joined(own, [type("component", "T", { name: "B", ...byte }, { name: "C", was: ["A"], ...byte })]);
	expect(script.say(entry(0, 0).bits(1, 8).bits(2, 8)).update().component("T").get(0)).toEqual({ A: 1, C: 2 });
});

test("commands before the welcome are checked at once, and go in the server's schema even if the page has closed", () => {
	const say = (...more: object[]) => [type("command", "Say", ...more, { name: "Text", type: "string", len: 3000 })];
	const script = new Script({ fingerprint: fingerprintOf(say()) });
	const c = script.client;
	const command = { Text: "a" };
	expect(() => c.send("Say", { Text: 1 })).toThrow("Say.Text is 1");
	expect([c.send("Say", command), c.send("Say", { Text: "x".repeat(2500) })]).toEqual([1, 2]);
	command.Text = "b";
	c.close();
	script.say(welcome(say({ name: "Volume", ...byte, default: "4" }))).wake();
	const message = new Writer().bits(7, 8).uint(0, 3).bits(4, 8).uint(1, 3).bits(97, 8).bits(0, 1);
	// The second is over the server's limit, so it is sent without its value, to be refused.
	expect([script.hasSent(message.take()), script.hasSent(hex("07")), script.sent.at(-1)?.[0]]).toEqual([true, true, 0x42]);
	expect(() => new Script().client.send("Say", command)).toThrow("schema has not arrived");
});

test("a hero whose state is only in another order is predicted, and an input goes in the server's schema", () => {
	const [a, b] = ["A", "B"].map((name) => ({ name, ...byte }));
	const own = [type("component", "State", a, b), type("input", "Keys", a, { name: "New", ...byte, default: "6" })];
	const script = new Script({ fingerprint: fingerprintOf(own) });
	script.say(welcome([type("component", "State", b, a), type("input", "Keys", { ...b, default: "2" }, a)]));
	const resting = run(withTemplate(), 6, 1, 1).bits(0, 3).uint(1, 7).uint(0, 0).bits(0, 2).bits(0b011, 3).bits(0b011, 3);
	// The hero is entity 1, at the origin, with a B of 20 and an A of 10.
	const c = script.say(resting, hex("03 00"), hex("09 01 00 01 00 00 00 14 0a")).update();
	const hero = c.predict("State", (_, state, keys) => {
		state.A = (state.A as number) + (keys.A as number);
		state.B = keys.New;
	});
	c.setInput({ A: 1, New: 0 });
	script.say(frame(2)).update(50);
	const packet = script.sent.find((sent) => sent[0] === 0x49);
	expect([hero.active, hero.row, hero.state, packet?.slice(-3)]).toEqual([true, 0, { A: 11, B: 6 }, hex("02 02 01")]);
});
