import type { Client } from "dunlin";
import type { Stage } from "dunlin/three";
import type { Forces } from "./forces.js";
import type { Game, Move } from "./game.gen.js";
import { say } from "./hud/status.js";
import { sides } from "./palette.js";
import type { Rig, Spot } from "./view/rig.js";

/** What the player has selected and is about to do. The server checks every order again. */
export class Orders {
	readonly selected = new Set<number>();
	/** Whether the next click places a fort. */
	building = false;
	/** Where the last order went, and when, in the time of performance.now. */
	lastOrder: (Spot & { time: number }) | undefined;

	constructor(
		private readonly client: Client<Game>,
		private readonly forces: Forces,
		private readonly stage: Stage,
		private readonly rig: Rig,
		private readonly team: number,
	) {
		client.onRemove((row) => this.selected.delete(client.ids[row]));
	}

	selectAll(): void {
		const ships = [...this.forces.units.values()].filter(({ team, kind }) => team === this.team && kind === "ship");
		this.select(
			ships.map(({ id }) => id),
			false,
		);
	}

	/** Selects the ships in a box on the screen. */
	selectBox(a: Spot, b: Spot, add: boolean): void {
		const { rig, filter } = this;
		this.select(this.stage.pickBox(rig.camera, rig.clip(a), rig.clip(b), { filter }), add);
	}

	/** Selects the ship at a point of the screen, if there is one. */
	selectAt(at: Spot, add: boolean): void {
		const id = this.stage.pick(this.rig.camera, this.rig.clip(at), { filter: this.filter, slack: 0.05 });
		this.select(id ? [id] : [], add);
	}

	move(to: Spot, queue: boolean): void {
		if (!this.mayCommand()) return;
		if (this.selected.size === 0) {
			say("drag a box round some of your ships first");
			return;
		}
		this.client.send("Move", { Ships: [...this.selected], To: this.within(to), Queue: queue });
		this.lastOrder = { ...to, time: performance.now() };
	}

	toggleBuilding(): void {
		this.building = !this.building && this.mayCommand();
	}

	build(at: Spot): void {
		this.building = false;
		if (this.mayCommand()) this.client.send("Build", { At: this.within(at) });
	}

	private mayCommand(): boolean {
		if (this.team === 0) say("you are watching: both fleets had captains when you came");
		return this.team !== 0 && this.client.state !== "ended";
	}

	private readonly filter = (row: number) => this.client.template(row) === `${sides[this.team].name} ship`;

	private select(ids: number[], add: boolean): void {
		if (!add) this.selected.clear();
		for (const id of ids) this.selected.add(id);
	}

	private within({ x, y }: Spot): Move["To"] {
		return { X: Math.min(Math.max(x, 0), this.rig.size), Y: Math.min(Math.max(y, 0), this.rig.size) };
	}
}
