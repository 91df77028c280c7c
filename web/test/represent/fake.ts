import type { Camera, Client, Column } from "dunlin";
import type { Host, Source } from "dunlin/represent";
import { Memory } from "../../src/store/memory.js";
import { Table } from "../../src/store/table.js";

/** A client's rows without a network, for a test to fill in. */
export class Fake implements Source {
	time = 0;
	templateNames: string[] = [];
	looked: Camera | undefined;
	readonly map = { cells: new Uint8Array(), width: 0, height: 0, left: 0, bottom: 0, cellSize: 1, version: 0 };
	readonly table = new Table(new Memory(Infinity));
	private readonly own = {
		ids: this.table.column(Uint32Array),
		templates: this.table.column(Uint16Array),
		placed: this.table.column(Uint8Array, 1, 1),
		shaped: this.table.column(Uint8Array),
		positions: this.table.column(Float64Array, 3),
		velocities: this.table.column(Float64Array, 3),
		headings: this.table.column(Float64Array),
		rotations: this.table.column(Float64Array, 4, [0, 0, 0, 1]),
		scales: this.table.column(Float64Array, 3, 1),
		gone: this.table.column(Float64Array, 1, Infinity),
	};
	readonly animation = { Clip: this.table.column(Float64Array), Start: this.table.column(Float64Array) };
	readonly hooks = new Set<(row: number) => void>();
	private lastId = 0;

	declare readonly ids: Uint32Array;
	declare readonly templates: Uint16Array;
	declare readonly placed: Uint8Array;
	declare readonly shaped: Uint8Array;
	declare readonly positions: Float64Array;
	declare readonly velocities: Float64Array;
	declare readonly headings: Float64Array;
	declare readonly rotations: Float64Array;
	declare readonly scales: Float64Array;
	declare readonly gone: Float64Array;

	constructor() {
		for (const [name, column] of Object.entries(this.own)) Object.defineProperty(this, name, { get: () => column.data });
	}

	get count(): number {
		return this.table.count;
	}

	/** Adds an entity, and returns its id. They count from 1. */
	add(template: string, x: number, y = 0, z = 0): number {
		const row = this.table.add();
		if (!this.templateNames.includes(template)) this.templateNames.push(template);
		this.templates[row] = this.templateNames.indexOf(template);
		this.ids[row] = ++this.lastId;
		this.positions.set([x, y, z], 3 * row);
		for (const f of this.hooks) f(row);
		return this.lastId;
	}

	remove(id: number): void {
		for (const f of this.hooks) f(this.row(id));
		this.table.remove(this.row(id));
	}

	fog = () => this.map;
	row = (id: number) => this.ids.indexOf(id);
	column: Client["column"] = (type, width, initial) => this.table.column(type, width, initial);
	removeColumn = (column: Column<unknown>) => this.table.drop(column);
	component = () => ({ field: (name: "Clip" | "Start") => this.animation[name] });
	onFree = (f: (row: number) => void) => this.onAdd(f);

	onAdd(f: (row: number) => void): () => void {
		const own = (row: number) => f(row);
		this.hooks.add(own);
		return () => this.hooks.delete(own);
	}

	look(camera: Camera): void {
		this.looked = camera;
	}
}

/** A host that notes all calls but those to move. Its actors are numbers from 0. */
export class Diary implements Host<string, number> {
	calls: string[] = [];
	failing = "";
	private spawned = 0;

	constructor(private readonly client: Fake) {}

	spawn(kind: string): number | undefined {
		this.calls.push(`spawn ${kind}`);
		return kind === this.failing ? undefined : this.spawned++;
	}
	bind = (actor: number, row: number) => void this.calls.push(`bind ${actor} to ${this.client.ids[row]}`);
	move() {}
	enable = (actor: number) => this.calls.push(`enable ${actor}`) > 0;
	disable = (actor: number) => void this.calls.push(`disable ${actor}`);
	release = (actor: number) => void this.calls.push(`release ${actor}`);
}
