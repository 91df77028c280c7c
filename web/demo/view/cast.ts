import type { Client } from "dunlin";
import type { Selection } from "dunlin/page";
import { Level, Stage } from "dunlin/three";
import type { Detail } from "../detail.js";
import type { Forces } from "../forces.js";
import type { Game } from "../game.gen.js";
import { sides } from "../palette.js";
import { BirdLook } from "./birds.js";
import { Decals } from "./decals.js";
import { FleetLook } from "./fleet.js";
import type { Scenery } from "./scenery.js";

/** Shows the entities. In every look the high band is actors, the medium one instances, and the low one points. */
export class Cast {
	readonly stage: Stage;
	private readonly birds: BirdLook;
	private readonly fleets: FleetLook[];
	private readonly wakes = Decals.wakes();
	private readonly halos = Decals.halos();
	private styled: { detail: Detail; byBand: boolean } | undefined;

	constructor(
		private readonly client: Client<Game>,
		private readonly scenery: Scenery,
		fortRadius: number,
	) {
		this.stage = new Stage(client);
		this.birds = new BirdLook(this.stage, client, scenery.air);
		this.fleets = sides.slice(1).map((side) => new FleetLook(this.stage, client, side, fortRadius));
		scenery.scene.add(this.stage, this.wakes, this.halos);
	}

	update(detail: Detail, byBand: boolean): void {
		if (this.styled?.detail !== detail || this.styled.byBand !== byBand) {
			this.styled = { detail, byBand };
			for (const look of [this.birds, ...this.fleets]) look.restyle(detail, byBand);
		}
		this.birds.update(this.scenery.focalLength);
		this.stage.update(this.scenery.rig.camera);
	}

	/** Lays wakes behind the ships, and halos under those that are selected. */
	markWater(forces: Forces, selection: Selection): void {
		const { headings, velocities } = this.client;
		const { levels, inView } = this.stage.representation;
		this.wakes.reset();
		this.halos.reset();
		for (const { row, x, y } of forces.units.values()) {
			const speed = Math.min(Math.hypot(velocities[3 * row], velocities[3 * row + 1]), 12);
			if (speed > 0.5 && levels[row] <= Level.medium) this.wakes.lay(x, y, headings[row], speed);
			if (inView[row] && selection.has(row)) this.halos.lay(x, y, headings[row], 0);
		}
	}

	/** Returns how many entities are in each of the three bands, and shown. */
	census(): number[] {
		const counts = [0, 0, 0, 0];
		const { levels, shown } = this.stage.representation;
		for (let row = 0; row < this.client.count; row++) counts[levels[row]] += shown[row];
		return counts.slice(0, Level.off);
	}
}
