import type { Column, Table } from "./table.js";

/** The bits of a row's stage: onAdd has been called; the server has taken it away; onRemove has been called; it is over. */
export const ANNOUNCED = 1;
export const LEFT = 2;
export const REMOVED = 4;
export const DOOMED = 8;

/** Which entity each row is. */
export class Rows {
	readonly ids: Column<Uint32Array>;
	readonly templates: Column<Uint16Array>;
	readonly stages: Column<Uint8Array>;
	readonly templateNames: string[] = [];
	/** It also has those that have left, until the game has been told. */
	private readonly byId = new Map<number, number>();
	/** The row of each handle plus 1, or 0 if that is free, and the handle of each row that the server has not taken away. */
	private byHandle = new Int32Array();
	private readonly handles: Column<Uint32Array>;
	private doomed = 0;

	constructor(readonly table: Table) {
		this.ids = table.column(Uint32Array);
		this.templates = table.column(Uint16Array);
		this.stages = table.column(Uint8Array);
		this.handles = table.column(Uint32Array);
	}

	find(id: number): number {
		return this.byId.get(id) ?? -1;
	}

	/** Like find, for an entity that the server has not taken away. */
	held(id: number): number {
		const row = this.find(id);
		return row < 0 || this.stages.data[row] & LEFT ? -1 : row;
	}

	/** Returns the row that the stream names by a handle, or −1. */
	withHandle(handle: number): number {
		return handle < this.byHandle.length ? this.byHandle[handle] - 1 : -1;
	}

	add(id: number, handle: number, template: number): number {
		if (handle >= this.byHandle.length) this.growHandles(Math.max(handle + 1, 2 * this.byHandle.length));
		const row = this.table.add();
		this.ids.data[row] = id;
		this.templates.data[row] = template;
		this.byId.set(id, row);
		this.setHandle(row, handle);
		return row;
	}

	private growHandles(length: number): void {
		const old = this.byHandle;
		this.table.memory.spend(4 * (length - old.length));
		this.byHandle = new Int32Array(length);
		this.byHandle.set(old);
	}

	private setHandle(row: number, handle: number): void {
		this.handles.data[row] = handle;
		this.byHandle[handle] = row + 1;
	}

	/** Notes that the server has taken a row away, which frees its handle. */
	leave(row: number): void {
		this.stages.data[row] |= LEFT;
		this.byHandle[this.handles.data[row]] = 0;
		this.handles.data[row] = 0;
	}

	/** Gives the entities that are held the handles from 1, for a new stream, and returns their ids in that order. */
	renumber(): Uint32Array {
		const ids = this.ids.data.filter((id, row) => this.held(id) === row).sort();
		this.byHandle.fill(0);
		for (let i = 0; i < ids.length; i++) this.setHandle(this.find(ids[i]), i + 1);
		return ids;
	}

	/** Takes a row's id away. The entity may have come back, in another row. */
	disown(row: number): void {
		const id = this.ids.data[row];
		if (this.find(id) === row) this.byId.delete(id);
		this.ids.data[row] = 0;
	}

	doom(row: number): void {
		if (!(this.stages.data[row] & DOOMED)) this.doomed++;
		this.stages.data[row] |= DOOMED;
	}

	/** Removes the doomed rows. All of them are shown to `announce` before any is emptied by `free`, or moves. */
	compact(announce: (row: number) => void, free: (row: number) => void): void {
		if (!this.doomed) return;
		const { table } = this;
		const stages = this.stages.data;
		for (let row = 0; row < table.count; row++) if (stages[row] & DOOMED) announce(row);
		for (let row = table.count - 1; this.doomed; row--) {
			if (!(stages[row] & DOOMED)) continue;
			this.doomed--;
			free(row);
			this.leave(row);
			this.disown(row);
			table.remove(row);
			if (this.handles.data[row]) this.setHandle(row, this.handles.data[row]);
			if (this.find(this.ids.data[row]) === table.count) this.byId.set(this.ids.data[row], row);
		}
	}
}
