import type { Client } from "../index.js";
import { typing } from "./gestures.js";

/**
 * The units that a player has chosen, and the control groups. A digit chooses its group. With Control or Shift, it makes the
 * selection that group. An entity leaves both when it is destroyed or hidden. One that is only out of view stays, though the
 * server takes no orders for it meanwhile.
 */
export class Selection {
	/** Is called when a group is chosen that was the selection already, to bring the camera to it. */
	onRecallAgain: (() => void) | undefined;
	private chosen = new Set<number>();
	private readonly groups = new Map<number, Set<number>>();

	/** `selectable` says which rows the player may choose, such as its own units. */
	constructor(
		private readonly client: Pick<Client, "count" | "ids" | "row" | "onRemove">,
		readonly selectable: (row: number) => boolean,
	) {
		client.onRemove((row, reason) => {
			if (reason === "out of view") return;
			this.chosen.delete(client.ids[row]);
			for (const group of this.groups.values()) group.delete(client.ids[row]);
		});
		addEventListener("keydown", (e) => {
			const digit = /^Digit(\d)$/.exec(e.code)?.[1];
			if (digit === undefined || typing(e) || e.altKey || e.metaKey || e.repeat) return;
			e.preventDefault();
			if (e.ctrlKey || e.shiftKey) this.store(Number(digit));
			else this.recall(Number(digit));
		});
	}

	/** The ids of the chosen entities that the client holds, in a new array, as a command takes them. */
	get ids(): number[] {
		return [...this.chosen].filter((id) => this.client.row(id) >= 0);
	}

	/** Their rows, until the next update. */
	get rows(): number[] {
		return this.ids.map((id) => this.client.row(id));
	}

	has(row: number): boolean {
		return this.chosen.has(this.client.ids[row]);
	}

	/** Chooses those of some ids that are selectable, in place of the selection or with `add` beside it. */
	select(ids: Iterable<number>, add = false): void {
		if (!add) this.chosen.clear();
		for (const id of ids) {
			const row = id ? this.client.row(id) : -1;
			if (row >= 0 && this.selectable(row)) this.chosen.add(id);
		}
	}

	selectAll(): void {
		this.select(this.client.ids.subarray(0, this.client.count));
	}

	clear(): void {
		this.chosen.clear();
	}

	/** Makes the selection a group. */
	store(group: number): void {
		this.groups.set(group, new Set(this.chosen));
	}

	/** Chooses a group, unless it is empty. */
	recall(group: number): void {
		const members = this.groups.get(group);
		if (!members?.size) return;
		const again = members.size === this.chosen.size && [...members].every((id) => this.chosen.has(id));
		this.chosen = new Set(members);
		if (again) this.onRecallAgain?.();
	}

	/** Returns how many entities a group has. */
	sizeOf(group: number): number {
		return this.groups.get(group)?.size ?? 0;
	}
}
