import { Client, connect, styles } from "dunlin";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeInputs } from "../../src/hero/inputs.js";
import { Sweep } from "../../src/leg.js";
import { Writer } from "../../src/wire/bits.js";
import { exampleTypes, firstFrame, frame, gap, hex, run, Script, unplaced, welcome } from "./script.js";

const joined = (types = exampleTypes as object[]) => {
	const script = new Script().say(welcome(types), firstFrame);
	script.update();
	return script;
};

/** Returns a frame in which birds without a position enter, or leave. The handle of each is its id. */
function birds(kind: "enter" | "leave", ids: number[]): Writer {
	const w = run(frame(1), kind === "enter" ? 6 : 3, ids.length);
	ids.forEach((id, i) => {
		const step = id - (ids[i - 1] ?? 0);
		if (kind === "enter") unplaced(w, step, id).bits(0, 1);
		else gap(w, step).bits(2, 2);
	});
	return w;
}

test("the game's columns move with the rows, through growth and removal", () => {
	const script = joined();
	const c = script.client;
	const numbers = c.column(Float32Array, 2, -1);
	const names = c.objects<string>();
	const freed: string[] = [];
	c.onAdd((row) => {
		expect([numbers.data[2 * row], names.data[row]]).toEqual([-1, undefined]);
		numbers.data.fill(c.ids[row], 2 * row, 2 * row + 2);
		names.data[row] = `bird ${c.ids[row]}`;
	});
	c.onFree((row) => freed.push(names.data[row] ?? ""));
	const ids = Array.from({ length: 300 }, (_, i) => i + 2);
	const leaving = ids.filter((id) => id % 3 || id > 290);
	script.say(birds("enter", ids)).update();
	script.say(birds("leave", leaving), birds("enter", [2])).update();
	script.say(birds("enter", [400, 401])).update();
	const staying = [1, 2, 400, 401, ...ids.filter((id) => !leaving.includes(id))];
	expect(freed).toEqual(leaving.map((id) => `bird ${id}`));
	expect([c.count, c.row(4)]).toEqual([staying.length, -1]);
	for (const id of staying) expect([numbers.data[2 * c.row(id) + 1], names.data[c.row(id)]]).toEqual([id, `bird ${id}`]);
});

test("one row can have a style of its own, and lingers by it", () => {
	const script = joined().say(hex("03 00"));
	const c = script.update();
	c.setStyle(0, { ...styles.extrapolated, linger: 0.5 });
	script.say(birds("leave", [1])).update(10);
	expect([c.count, c.ids[0], c.row(1), c.gone[0], c.positions[0]]).toEqual([1, 0, -1, c.time, 3]);
	expect([script.update(400).count, script.update(200).count]).toEqual([1, 0]);
});

test("a callback that throws holds up nothing, and one can be taken away", () => {
	const script = joined();
	const c = script.client;
	const seen: number[] = [];
	const stop = c.onRemove(() => c.update());
	c.onRemove((row) => seen.push(c.ids[row]));
	expect(() => script.say(birds("enter", [2, 3]), birds("leave", [1, 2])).update()).toThrow(/own callbacks/);
	stop();
	script.say(birds("leave", [3])).update();
	expect([seen, c.count, c.state]).toEqual([[1, 2, 3], 0, "connected"]);
});

test("between frames, packets are acknowledged but the rows stay as they are", () => {
	const script = joined();
	script.now = 300;
	script.say(birds("leave", [1])).wake();
	expect([script.client.count, ...(script.sent.at(-1) ?? []).slice(0, 4)]).toEqual([1, 0x10, 4, 0, 0]);
	script.now = 1001;
	script.wake();
	expect(script.client.count).toBe(0);
});

test("a client dials again at growing intervals, until the grace period is over", () => {
	const script = joined();
	const dialled: number[] = [];
	script.packet(new Error("down"));
	while (!script.client.ended && script.now < 60_000) {
		const { dials } = script;
		script.now += 100;
		script.client.update(script.now);
		if (script.dials === dials) continue;
		dialled.push(script.now);
		script.packet(new Error("down"));
	}
	expect(dialled.slice(0, 7)).toEqual([100, 300, 700, 1500, 3100, 5200, 7300]);
	expect([script.client.ended?.message, Math.floor(script.now / 4000)]).toEqual(["timed out: down", 10]);
});

test("a page that was frozen while it dialled tries again before it gives up", () => {
	const script = joined().packet(new Error("down"));
	script.update();
	expect(script.update(100_000).state).toBe("reconnecting");
	script.update(200);
	expect(script.say(frame(2)).update().state).toBe("connected");
});

test("a full server turns a new player away, but one who resumes keeps dialling", () => {
	const full = hex("42 03 6e6f");
	expect(new Script().packet(full).update().ended?.message).toBe("full: no");

	const script = joined().packet(new Error("down"));
	script.update();
	expect([script.packet(full).update().state, script.update(100).state, script.dials]).toEqual([
		"reconnecting",
		"reconnecting",
		3,
	]);
	const c = script.say(frame(2)).update();
	expect([c.state, c.stats.resumes, c.count]).toEqual(["connected", 1, 1]);

	// The grace period is 30 s, and the server may take the timeout of 10 s to begin it.
	const lost = script.now;
	script.packet(new Error("down"));
	while (!c.ended && script.now < 60_000) {
		const { dials } = script;
		script.now += 100;
		c.update(script.now);
		if (script.dials > dials) script.packet(full);
	}
	expect([c.ended?.message, Math.floor((script.now - lost) / 4000)]).toEqual(["timed out: full: no", 10]);
});

test("any other bye ends a session that is resuming", () => {
	const script = joined().packet(new Error("down"));
	script.update();
	expect(script.packet(hex("42 02")).update().ended?.cause).toBe("refused");
});

test("a silent server is dialled again", () => {
	const script = joined();
	expect([script.update(9000).state, script.update(2000).state, script.dials]).toEqual(["connected", "reconnecting", 2]);
});

test("a hello has the build and the match, and the ticket only until there is a token", () => {
	const script = new Script({ build: 0x80000102, match: "é", ticket: "ab" }).say(welcome()).packet(new Error("down"));
	script.update();
	const hellos = script.sent.filter((packet) => packet[0] === 0x44);
	expect(hellos).toEqual([
		hex(`444e4c4e0200 ${"00".repeat(16)} 02010080 02c3a9 6162`),
		hex(`444e4c4e0200 ${"01".repeat(16)} 02010080 02c3a9`),
	]);
});

test("a transport may keep the packets that it is given", () => {
	const script = joined([
		...exampleTypes,
		{ name: "Say", kind: "command", fields: [{ name: "Text", type: "string", len: 999 }] },
	]);
	const copies = script.sent.map((packet) => packet.slice());
	for (let i = 0; i < 40; i++) {
		script.client.send("Say", { Text: `${i}`.repeat(200) });
		script.update(1);
		copies.push(...script.sent.slice(copies.length).map((packet) => packet.slice()));
	}
	expect(script.client.stats.bytesSent).toBeGreaterThan(12_000);
	expect(script.sent).toEqual(copies);
});

test("closing sends the commands that wait, and then a bye", () => {
	const script = joined([...exampleTypes, { name: "Ping", kind: "command", fields: [] }]);
	script.client.send("Ping", {});
	script.client.close();
	expect(script.sent.slice(-2).map((packet) => [...packet.subarray(-2)])).toEqual([
		[7, 0b0101],
		[0x42, 0],
	]);
	expect(() => script.client.send("Ping", {})).toThrow("left");
});

test("the round trip is the gap between the clock's bounds", () => {
	const script = new Script();
	// Tick 1 is at 50 ms, and arrives at 70. A ping seems to take 30 ms.
	script.say(welcome(), firstFrame, new Writer().bits(3, 8).varint(30_000));
	expect(script.update(70).stats.roundTrip).toBe(50);
});

test("a mistake gets an error that names it", async () => {
	const text = { name: "Text", type: "list", len: 2, of: { type: "string", len: 3000 } };
	const c = joined([...exampleTypes, { name: "Say", kind: "command", fields: [text] }]).client;
	expect(() => c.component("Helth")).toThrow('no component "Helth"; it has Health, motion.Rotation');
	expect(() => c.component("Health").field("hp")).toThrow('Health has no field "hp"; it has HP');
	expect(() => c.onEvent("Health", () => {})).toThrow('no event "Health"');
	expect(() => c.send("Say", { Text: ["", 4] })).toThrow("Say.Text[1] is 4, but must be a string");
	expect(() => c.send("Say", { Text: ["", "", ""] })).toThrow("Say.Text has 3 items, but must have at most 2");
	expect(() => c.send("Say", { Text: ["x".repeat(2500)] })).toThrow("the server's limit is 2000");
	expect(() => c.setInput({})).toThrow("no input");
	expect(() => c.look({ x: Number.NaN, y: 0 })).toThrow("a camera needs");
	expect(() => c.setStyle("", { mode: "decay", time: -1 })).toThrow("time is -1");
	expect(() => c.route(-1)).toThrow("no row -1");
	expect(() => c.update(Date.now())).toThrow("performance.now()");
	expect(c.send("Say", { Text: [] })).toBe(1);
	expect(() => {
		for (let i = 0; i < 3000; i++) c.send("Say", { Text: ["x".repeat(1900)] });
	}).toThrow("too many commands");
	expect(() => new Script().client.component("Health")).toThrow("schema has not arrived");
	expect(() => new Script({ match: "é".repeat(33) })).toThrow("options.match has 66 bytes");
	expect(() => new Script({ build: 1.5 })).toThrow("options.build is 1.5");
	expect(() => new Script({ fingerprint: "0123456789abcdef" })).toThrow("generate the types again");

	const early = new Script();
	early.client.onChange("Helth", () => {});
	expect(early.say(welcome()).update().ended?.message).toMatch(/^mismatch: .*Helth/);

	onTestFinished(() => void vi.unstubAllGlobals());
	vi.stubGlobal("WebSocket", undefined);
	await expect(connect("ws://game.test")).rejects.toThrow("there is no global WebSocket");
	vi.stubGlobal("WebSocket", class {});
	expect(() => new Client("ftp://localhost")).toThrow('must be like "ws://localhost:8080"');
});

test("an address may be a URL, a host and a port, a path, or left out", () => {
	const dialled: string[] = [];
	class Socket {
		constructor(url: string) {
			dialled.push(url);
		}
		addEventListener() {}
		close() {}
	}
	onTestFinished(() => void vi.unstubAllGlobals());
	vi.stubGlobal("WebSocket", Socket);
	vi.stubGlobal("location", { href: "https://game.test/play/index.html" });
	for (const address of ["http://other.test", "localhost:8080", "[::1]:80", "/ws", undefined]) new Client(address).close();
	expect(dialled).toEqual([
		"ws://other.test/",
		"ws://localhost:8080/",
		"ws://[::1]/",
		"wss://game.test/ws",
		"wss://game.test/play/",
	]);
});

test("a command without fields needs no value", () => {
	const types = [
		{ name: "Jump", kind: "command", fields: [] },
		{ name: "Say", kind: "command", fields: [{ name: "Loud", type: "bool" }] },
	];
	const client = new Script().say(welcome(types)).update();
	expect(client.send("Jump")).toBe(1);
	expect(() => client.send("Say")).toThrow("Say.Loud");
});

test("the examples of docs/reference/wire.md and docs/reference/wire-motion.md hold", () => {
	const input = { late: 100, lag: 130, value: hex("07 09") };
	const inputs = [
		{ ...input, shown: 1000, heard: 18 },
		{ ...input, shown: 1050, heard: 17 },
	];
	expect(writeInputs(new Writer(), 5, inputs).take()).toEqual(hex("49 05 64 82 01 d0 0f 24 02 07 09 64 01 00"));
	const k = 10430.378350470453;
	for (const [heading, turn, accel, x, y] of [
		[8192, 300, 1000, 7941.510084258375, 40009.237142866084],
		[40000, 0, -10001, -9843.538368026615, -8179.974896766654],
	]) {
		const sweep = Object.assign(new Sweep(), { span: 40, heading: heading / k, turn: turn / k, speed: 1000, accel: accel / 256 });
		sweep.run();
		expect([sweep.x, sweep.y]).toEqual([x, y]);
	}
});
