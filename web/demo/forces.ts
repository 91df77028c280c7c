import type { Client } from "dunlin";
import type { Game } from "./game.gen.js";
import { sides } from "./palette.js";

/** A ship, a fort or a harbour. There are only hundreds, so each can afford an object. */
export interface Unit {
	id: number;
	team: number;
	kind: string;
	/** Its row and its drawn place, in this frame. */
	row: number;
	x: number;
	y: number;
}

/** Picks the units out from among the birds. */
export class Forces {
	readonly units = new Map<number, Unit>();

	constructor(
		private readonly client: Client<Game>,
		onDestroyed: (unit: Unit) => void,
	) {
		client.onAdd((row) => {
			const template = client.template(row);
			if (template === "bird" || !client.placed[row]) return;
			const [side, kind] = template.split(" ");
			const id = client.ids[row];
			const team = sides.findIndex(({ name }) => name === side);
			this.units.set(id, { id, team, kind, row, x: client.positions[3 * row], y: client.positions[3 * row + 1] });
		});
		client.onRemove((row, reason) => {
			const unit = this.units.get(client.ids[row]);
			if (!unit) return;
			this.units.delete(unit.id);
			if (reason === "destroyed") onDestroyed(unit);
		});
	}

	update(): void {
		const { client } = this;
		for (const unit of this.units.values()) {
			unit.row = client.row(unit.id);
			unit.x = client.positions[3 * unit.row];
			unit.y = client.positions[3 * unit.row + 1];
		}
	}
}
