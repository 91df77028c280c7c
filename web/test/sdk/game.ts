import { isDeepStrictEqual } from "node:util";
// The client's side of web/test/game.

import type { Client, Column, Fields, Prediction, Step, Value } from "dunlin";

type Vec2 = { X: number; Y: number };
export type Runner = { Velocity: Vec2 };
export type Controls = { Move: Vec2; Fire: boolean };

type Stock = { Tiles: number[]; Prices: Map<string, number>; Sold: number };

export interface Game {
	components: { Runner: Runner; Stock: Stock; Turret: { Heat: number; Aim: number }; Waypoints: { Points: Vec2[] } } & Record<
		"Health" | "Cargo" | "Target" | "Elite" | "Hull" | "Kept",
		Fields
	>;
	commands: { Say: { Text: string; To: number[] }; Keep: Fields };
	events: { Shot: { Target: number; Power: number }; Said: { Text: string; To: number[] } };
	input: Controls;
}

export const step: Step<Runner, Controls> = (pose, { Velocity: v }, { Move: move }, dt) => {
	v.X += (move.X * 6 - v.X) * 0.25;
	v.Y += (move.Y * 6 - v.Y) * 0.25;
	pose.x += v.X * dt;
	pose.y += v.Y * dt;
	pose.heading += move.X * dt;
};

const checksum = (tiles: number[]) => tiles.reduce((sum, tile, i) => sum + (i + 1) * tile, 0);

const references = ["Of", "Pack", "Target", "To", "Entity"];

/** Notes all that a client shows, as the observer in web/test/game does of a Go client. */
export class Observer {
	told: unknown[] = [];
	private hero: Prediction<Runner> | undefined;
	private eased: Column<Float64Array>[] = [];

	constructor(private readonly c: Client<Game>) {
		const id = (row: number) => (row < 0 ? 0 : c.ids[row]);
		c.onAdd((row) => this.told.push(["add", id(row), c.template(row)]));
		c.onRemove((row, reason) => this.told.push(["remove", id(row), reason]));
		c.onRefusal((command, text) => this.told.push(["refusal", command, text]));
		for (const name of ["Health", "Cargo", "Elite"] as const) {
			c.onChange(name, (row) => this.tellChange([name, id(row), c.component(name).get(row) ?? null]));
		}
		c.onItem("Stock", (row, { field, change, index, key }) => {
			if (key !== undefined) this.told.push([field, id(row), change, index, key]);
		});
		for (const name of ["Shot", "Said"] as const) {
			c.onEvent(name, (event, source, time) => this.told.push([name, id(source), time, this.resolved(event)]));
		}
		const stop = c.onState((state) => {
			if (state !== "connected") return;
			stop();
			const turret = c.component("Turret");
			this.hero = c.predict("Runner", step);
			this.eased = [turret.eased("Heat", 0.2), turret.eased("Aim", 0.1, { angle: true })];
		});
	}

	private tellChange(news: unknown[]): void {
		if (!isDeepStrictEqual(this.told.at(-1), news)) this.told.push(news);
	}

	/** Gives references as Go does: as 0 for an entity that is not there. */
	private resolved(fields: Fields, leaving: number[] = []): Fields {
		const there = (id: number) => this.c.row(id) >= 0 && !leaving.includes(id);
		const resolve = (id: Value): Value => (Array.isArray(id) ? id.map(resolve) : there(id as number) ? id : 0);
		return Object.fromEntries(Object.entries(fields).map(([key, v]) => [key, references.includes(key) ? resolve(v) : v]));
	}

	summary(): number[] {
		const { count, positions, truePositions } = this.c;
		const sums = [count, 0, 0, 0, 0, 0, 0];
		for (let i = 0; i < 3 * count; i++) {
			sums[1 + (i % 3)] += positions[i];
			sums[4 + (i % 3)] += truePositions[i];
		}
		return sums;
	}

	/** Those that are `leaving` are still drawn in the past. `row` finds them, but a reference in a Go component does not. */
	snapshot(leaving: number[]): object {
		const { c, hero } = this;
		const entities: Record<number, object> = {};
		for (let row = 0; row < c.count; row++) if (c.ids[row]) entities[c.ids[row]] = this.describe(row, leaving);
		return {
			entities,
			leaving,
			overview: c.overview.map(({ x, y, side, team, n }) => [x, y, side, team, n]),
			hero: hero ? [hero.row < 0 ? 0 : c.ids[hero.row], hero.corrections, hero.state] : [0, 0, { Velocity: { X: 0, Y: 0 } }],
		};
	}

	private describe(row: number, leaving: number[]): object {
		const { c } = this;
		const of = (numbers: Float64Array, width: number) => numbers.subarray(row * width, (row + 1) * width);
		const facing = (headings: Float64Array) => [Math.cos(headings[row]), Math.sin(headings[row])];
		const shown: Record<string, unknown> = { template: c.template(row) };
		for (const name of ["Health", "Cargo", "Target", "Elite", "Hull", "Runner", "Kept", "Waypoints"] as const) {
			const value = c.component(name).get(row);
			shown[name] = value && this.resolved(value, leaving);
		}
		if (leaving.includes(c.ids[row])) shown.Target = undefined;
		const stock = c.component("Stock").get(row);
		if (stock) shown.Stock = [stock.Tiles.length, checksum(stock.Tiles), stock.Prices, stock.Sold];
		if (c.component("Turret").has(row)) shown.eased = this.eased.map(({ data }) => data[row]);
		if (!c.placed[row]) return shown;
		const wayInATenth = [...of(c.velocities, 3)].map((speed) => speed / 10);
		shown.drawn = [...of(c.positions, 3), ...wayInATenth, ...facing(c.headings)];
		shown.true = [...of(c.truePositions, 3), ...facing(c.trueHeadings)];
		if (c.parent(row) >= 0) shown.parent = c.ids[c.parent(row)];
		const rotations = (c as Client).component("motion.Rotation");
		if (rotations.has(row)) shown.rotation = [...of(rotations.field("Quat").data, 4)];
		const [{ speed, accel, turnRate, stops }] = c.route(row);
		if (speed || accel) shown.drive = [[speed, accel, turnRate], stops];
		if (c.shaped[row]) shown.shape = [...of(c.rotations, 4), ...of(c.scales, 3)];
		return shown;
	}
}
