import { type Description, Level, type LookStyle, Representation, type Viewer } from "dunlin/represent";
import { expect, test } from "vitest";
import { Contest } from "../../src/represent/contest.js";
import { Diary, Fake } from "./fake.js";

const mesh: Description = { meshes: [{}] };
const origin = { x: 0, y: 0, z: 0 };

function stage(style: LookStyle, options = {}) {
	const client = new Fake();
	const host = new Diary(client);
	const r = new Representation(client, { host, ...options });
	const look = r.show("thing", style);
	r.setViewers([{ position: origin }]);
	/** Runs frames of 0.1 s, and returns the host's calls. */
	const run = (frames = 1) => {
		for (; frames > 0; frames--, client.time += 0.1) r.update();
		return host.calls.splice(0);
	};
	return { client, host, r, look, run };
}

test("actors are pooled, and released within the budget", () => {
	const { client, run } = stage({ high: { to: 10, actor: "a" } }, { pool: 1, releaseBudget: 1, spawnBudget: 1 });
	const ids = [3, 1, 2].map((x) => client.add("thing", x));
	expect(run(2)).toEqual(["spawn a", "bind 0 to 2", "enable 0", "spawn a", "bind 1 to 3"]);
	run(2);
	for (const id of ids) client.remove(id);
	expect(run()).toEqual(["disable 2", "disable 0", "disable 1", "release 1"]);
	expect(run(5)).toEqual(["release 0"]);
	client.add("thing", 1);
	expect(run(2)).toEqual(["bind 2 to 4", "enable 2"]);
});

test("a kind that fails waits, holds up no other, and has a mesh stand in", () => {
	const { client, host, r, run } = stage({ high: { to: 10, actor: "a" }, low: { to: 20, mesh } }, { spawnBudget: 1 });
	r.show("other", { high: { to: 10, actor: "b" } });
	host.failing = "a";
	client.add("thing", 1);
	client.add("other", 5);
	expect(run(4)).toEqual(["spawn a", "spawn b", "bind 0 to 2", "enable 0", "spawn a"]);
	expect(r.batches[0].count).toBe(1);
	host.failing = "";
	expect(run(5)).toContain("enable 1");
	expect(r.batches[0].count).toBe(0);
});

test("closing releases every actor, and leaves nothing with the client", () => {
	const { client, r, run } = stage({ high: { to: 10, actor: "a" }, low: { to: 20, mesh } });
	for (const x of [1, 15]) client.add("thing", x);
	run(2);
	r.close();
	expect(run(2)).toEqual(["disable 0", "release 0"]);
	expect([r.batches[0].count, client.hooks.size, client.table.columns]).toEqual([0, 0, new Fake().table.columns]);
});

test("an entity without a position, or with no viewer, is not shown", () => {
	const { client, r, run } = stage({ high: { to: 10, mesh }, off: { mesh }, hold: 0 });
	client.add("thing", 1);
	client.placed[client.row(client.add("thing", 1))] = 0;
	client.add("stranger", 1);
	run();
	expect([...r.shown.subarray(0, 3)]).toEqual([1, 0, 0]);
	r.setViewers([]);
	run();
	expect(r.levels[0]).toBe(Level.off);
});

test("a template may come after one with a higher number", () => {
	const { client, r, run } = stage({ high: { to: 10, mesh } });
	client.templateNames[2] = "stranger";
	client.add("stranger", 1);
	run();
	client.templateNames[0] = "thing";
	client.add("thing", 1);
	run();
	expect(r.batches[0].count).toBe(1);
});

test("a new style takes effect at once, and a max of zero empties a band", () => {
	const { client, r, look, run } = stage({ high: { to: 10, mesh }, low: { to: 20, mesh } });
	for (let x = 1; x <= 3; x++) client.add("thing", x);
	for (const [max, levels] of [
		[Infinity, "000"],
		[2, "002"],
		[0, "222"],
	] as const) {
		look.setStyle({ ...look.style, high: { to: 10, max, mesh } });
		run();
		expect(r.levels.subarray(0, 3).join("")).toBe(levels);
	}
});

test("points are positions from the origin, exact in a large world", () => {
	const { client, r, run } = stage({ off: { mesh: { ...mesh, points: true, previous: true } } });
	for (let i = 0; i < 200; i++) client.add("thing", 4e6 + i / 1024, 2, 3);
	r.setOrigin({ x: 4e6, y: 0, z: 0 });
	run();
	client.positions[3 * 199 + 1] = 7;
	r.setOrigin({ x: 4e6, y: 0, z: 1 });
	run();
	const [{ count, current, previous }] = r.batches;
	expect([count, ...current.subarray(597, 600), ...previous.subarray(597, 600)]).toEqual([
		200,
		199 / 1024,
		7,
		2,
		199 / 1024,
		2,
		2,
	]);
});

test("stationary instances stay as they are, until one changes, even unannounced", () => {
	const { client, r, run } = stage({ high: { to: 2000, mesh }, stationary: true });
	r.show("mover", { high: { to: 10, mesh } });
	client.add("mover", 1);
	for (let x = 0; x < 1000; x++) client.add("thing", x);
	run(3);
	const [batch] = r.batches;
	expect([batch.count, batch.unchanged, batch.ids[1000]]).toEqual([1001, 1000, 1]);

	client.positions[3 * 900 + 1] = 5;
	run(5);
	expect(batch.current[16 * batch.ids.indexOf(901) + 13]).toBe(5);
	run(2);
	expect(batch.unchanged).toBe(1000);
	client.remove(2);
	run();
	expect([batch.count, batch.unchanged]).toEqual([1000, 0]);
});

test("a subclass can take over a stage", () => {
	const client = new Fake();
	class Near extends Representation {
		protected override collect(): void {
			super.collect();
			this.distances[0] = 1;
		}
	}
	const r = new Near(client);
	r.show("", { high: { to: 10 } });
	client.add("thing", 500);
	r.update();
	expect(r.levels[0]).toBe(Level.high);
});

test("columns of the user's own can say what plays", () => {
	const { client, r, run } = stage({ off: { mesh: { ...mesh, skinned: true, loops: [0, 0, 2] } } });
	r.setAnimation(client.column(Float64Array, 1, 2), client.column(Float64Array, 1, -4.5));
	client.add("thing", 1);
	run();
	expect([...r.batches[0].data.subarray(0, 2)]).toEqual([2, 0.5]);
});

test.each<[LookStyle, string]>([
	[{ high: { to: 10 }, low: { to: 10 } }, "band low: to is 10"],
	[{ high: { to: Number.NaN } }, "band high: to is NaN"],
	[{ high: { to: 10, unseen: 11 } }, "unseen is 11"],
	[{ high: { to: 10, unseen: 5 }, distanceOnly: true }, "distanceOnly"],
	[{ high: { to: 10, max: -1 } }, "max is -1"],
	[{ high: { to: 10, light: true } }, "light needs an actor"],
	[{ radius: -1 }, "radius is -1"],
	[{ off: { mesh: { meshes: [] } } }, "meshes"],
	[{ off: { mesh: { ...mesh, floats: 9 } } }, "floats is 9"],
	[{ off: { mesh: { ...mesh, loops: [1] } } }, "skinned"],
	[{ off: { mesh: { meshes: [{ min: 2, max: 1 }] } } }, "min 2 and max 1"],
])("the style %j is refused, and changes nothing", (style, text) => {
	const { client, r, look, run } = stage({ high: { to: 10, mesh } });
	expect(() => look.setStyle(style)).toThrow(text);
	client.add("thing", 1);
	run();
	expect([r.batches[0].count, look.style.high?.to]).toEqual([1, 10]);
});

test.each<[Partial<Viewer>, string]>([
	[{ position: { x: Number.NaN, y: 0, z: 0 } }, "finite"],
	[{ fov: 60 }, "fov"],
	[{ fov: 1, height: 5 }, "not both"],
	[{ forward: { x: 1, y: 0, z: 0 }, up: { x: 2, y: 0, z: 0 } }, "along its forward"],
])("the viewer %j is refused, and changes nothing", (viewer, text) => {
	const { client, r, run } = stage({});
	expect(() => r.setViewers([{ position: { x: 9, y: 9, z: 9 }, ...viewer }])).toThrow(text);
	client.add("thing", 3, 4);
	run();
	expect(r.distances[0]).toBe(5);
});

test("a contest finds the best in few steps, whatever their order", () => {
	const n = 20_000;
	let steps = 0;
	for (const order of [(i: number) => i, (i: number) => n - 1 - i, (i: number) => (i * 7919) % n]) {
		for (const places of [1, 7, n / 2, n - 1]) {
			const contest = new Contest();
			for (let i = 0; i < n; i++) contest.enter(order(i));
			contest.decide(places, (a, b) => ++steps > 0 && a < b);
			expect(new Set(contest.entries).size).toBe(n);
			expect(Math.max(...contest.entries.slice(0, places))).toBe(places - 1);
		}
	}
	expect(steps / 12, "the mean, where a sort would take 14 n").toBeLessThan(4 * n);
});
