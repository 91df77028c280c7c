import { execFileSync } from "node:child_process";
import { type Description, type Host, Level, type Part, Representation } from "dunlin/represent";
import { expect, test } from "vitest";
import { Fake } from "./fake.js";

type Vector = { X: number; Y: number; Z: number };
interface Entity {
	ID: number;
	Template: string;
	Drawn: { Position: Vector; Velocity: Vector; Heading: number };
	Rotation: Vector & { W: number };
	Scale: Vector;
	Animation: { Clip: number; Start: number };
	Wrecked: boolean;
	Level: number;
	Significance: number;
	Actor: string;
	Instance: { Meshes: string[]; Current: number[]; Previous: number[]; Data: number[] | null } | null;
}
interface Frame {
	Time: number;
	Viewers: { Position: Vector; Forward: Vector; Up: Vector; FOV: number; Height: number; Aspect: number }[];
	Origin: Vector;
	Entities: Entity[];
}
type Named = Part & { name: string };
type Actor = { kind: string; text: string };

const point = ({ X, Y, Z }: Vector) => ({ x: X, y: Y, z: Z });
const skin: Description<Named> = { meshes: [{ name: "skin" }], skinned: true, loops: [0.7], floats: 2, previous: true };
const wreck: Description<Named> = { meshes: [{ name: "wreck" }], previous: true };
const parts: Description<Named> = {
	meshes: [
		{ name: "hull", min: 0.2 },
		{ name: "flag", min: 0.6, max: 1.5 },
	],
	previous: true,
};

/** The same host and styles as in oracle/main.go. */
function setUp(client: Fake) {
	const host: Host<string, Actor> = {
		loaded: (row) => client.positions[3 * row] < 25,
		spawn: (kind) => ({ kind, text: "" }),
		bind: (actor) => Object.assign(actor, { text: "bound" }),
		move() {},
		enable(actor, light) {
			actor.text = actor.text === "bound" ? "asked" : `${actor.kind} ${light}`;
			return actor.text !== "asked";
		},
		disable() {},
		release() {},
	};
	const r = new Representation<Named, string, Actor>(client, { host, spawnBudget: 2 });
	r.show("walker", {
		high: { to: 20, unseen: 8, max: 3, actor: "full" },
		medium: { to: 40, max: 6, mesh: skin },
		low: { to: 80, unseen: 30, mesh: parts },
		radius: 2,
	});
	r.show("ship", {
		high: { to: 15, actor: "grand" },
		medium: { to: 30, actor: "full", light: true, mesh: parts },
		off: { mesh: skin },
		distanceOnly: true,
		hysteresis: 0.3,
		hold: 0.2,
	});
	r.show("", { high: { to: 25, max: 2, actor: "full" }, low: { to: 60, unseen: 35, mesh: parts }, radius: 5, stationary: true });
	return r;
}

function feed(client: Fake, r: ReturnType<typeof setUp>, frame: Frame): void {
	for (const id of client.ids.slice(0, client.count)) if (!frame.Entities.some((e) => e.ID === id)) client.remove(id);
	for (const e of frame.Entities) {
		if (client.row(e.ID) < 0) {
			const row = client.row(client.add(e.Template, 0));
			client.ids[row] = e.ID;
			r.data.set([e.ID % 1000, 0.5], 8 * row);
			if (e.Wrecked) r.swapMesh(row, Level.low, wreck);
		}
		const row = client.row(e.ID);
		client.positions.set(Object.values(e.Drawn.Position), 3 * row);
		client.velocities.set(Object.values(e.Drawn.Velocity), 3 * row);
		client.headings[row] = e.Drawn.Heading;
		client.animation.Clip.data[row] = e.Animation.Clip;
		client.animation.Start.data[row] = e.Animation.Start;
		if (e.Template !== "ship") continue;
		client.shaped[row] = 1;
		client.rotations.set(Object.values(e.Rotation), 4 * row);
		client.scales.set(Object.values(e.Scale), 3 * row);
	}
	client.time = frame.Time;
	r.setOrigin(point(frame.Origin));
	r.setViewers(
		frame.Viewers.map((v) => ({
			position: point(v.Position),
			forward: point(v.Forward),
			...(v.Height ? { up: point(v.Up), height: v.Height } : { fov: v.FOV, aspect: v.Aspect }),
		})),
	);
}

test.each([1, 2, 3])("bands, actors and instances are those of the Go package, with seed %i", (seed) => {
	const lines = execFileSync("go", ["run", "./oracle", `${seed}`], { cwd: import.meta.dirname, maxBuffer: 1 << 28 });
	const client = new Fake();
	const r = setUp(client);
	const seen = new Set<string>();
	for (const line of lines.toString().trim().split("\n")) {
		const frame: Frame = JSON.parse(line);
		feed(client, r, frame);
		r.update();
		for (const e of frame.Entities) {
			const row = client.row(e.ID);
			const batch = r.batches.find((b) => b.ids.subarray(0, b.count).includes(e.ID));
			const i = batch?.ids.indexOf(e.ID) ?? 0;
			const of = (floats = new Float32Array(), width = 0) => floats.subarray(i * width, (i + 1) * width);
			const words = [r.levels[row], r.actorOf(row)?.text ?? "", batch?.meshes.map((m) => m.name)].join("|");
			const numbers = [
				r.significances[row],
				...of(batch?.current, 16),
				...of(batch?.previous, 16),
				...of(batch?.data, batch?.stride),
			];
			const wantWords = [e.Level, e.Actor, e.Instance?.Meshes].join("|");
			const want = [e.Significance, e.Instance?.Current ?? [], e.Instance?.Previous ?? [], e.Instance?.Data ?? []].flat();
			if (words !== wantWords || !want.every((v, k) => Math.abs(v - numbers[k]) < 1e-4)) {
				expect([words, numbers], `${e.Template} ${e.ID} at ${frame.Time}`).toEqual([wantWords, want]);
			}
			seen.add(words);
		}
		expect(r.batches.reduce((n, b) => n + b.count, 0)).toBe(frame.Entities.filter((e) => e.Instance).length);
	}
	expect([...seen]).toEqual(
		expect.arrayContaining(["0|full false|", "1|full true|", "0|asked|skin", "2||wreck", "2||hull,flag", "3||"]),
	);
});
