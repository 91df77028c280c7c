import type { Client } from "dunlin";
import { Selection, type Spot } from "dunlin/page";
import type { MapCamera, Stage } from "dunlin/three";
import type { Game, Move } from "./game.gen.js";
import { say } from "./hud/remark.js";
import { sides } from "./palette.js";

/** What the player has selected and is about to do. The server checks every order again. */
export class Orders {
	readonly selection: Selection;
	/** Whether the next click places a fort. */
	building = false;
	/** Whether all orders are queued. */
	queueing = false;
	/** The place under the mouse, and whether the server would build a fort there. */
	site: (Spot & { fits: boolean }) | undefined;
	/** Where the last order went, and when, in the time of performance.now. */
	lastOrder: (Spot & { time: number }) | undefined;
	private surveying = false;

	constructor(
		private readonly client: Client<Game>,
		private readonly stage: Stage,
		private readonly rig: MapCamera,
		private readonly team: number,
	) {
		this.selection = new Selection(client, (row) => client.template(row) === `${sides[team].name} ship`);
	}

	/** Selects the ships in a box on the screen. */
	selectBox(a: Spot, b: Spot, add: boolean): void {
		const { rig } = this;
		this.selection.select(this.stage.pickBox(rig.camera, rig.clip(a), rig.clip(b)), add);
	}

	/** Returns the id of the player's ship at a point of the screen, or 0. */
	shipAt(at: Spot): number {
		return this.stage.pick(this.rig.camera, this.rig.clip(at), { filter: this.selection.selectable, slack: 0.05 });
	}

	move(to: Spot, queue: boolean): void {
		if (!this.mayCommand()) return;
		const Ships = this.selection.ids;
		if (Ships.length === 0) {
			say("select some of your ships first");
			return;
		}
		this.client.send("Move", { Ships, To: this.within(to), Queue: queue || this.queueing });
		this.lastOrder = { x: to.x, y: to.y, time: performance.now() };
	}

	toggleBuilding(): void {
		this.building = !this.building && this.mayCommand();
	}

	build(at: Spot): void {
		this.building = false;
		if (this.mayCommand()) this.client.send("Build", { At: this.within(at) });
	}

	/** Asks the server about a site, one at a time, since only it knows all the rules. */
	async survey(at: Spot | undefined): Promise<void> {
		if (!at || !this.building) this.site = undefined;
		else if (!this.surveying) {
			this.surveying = true;
			const refusal = await this.client.ask("Survey", { At: this.within(at) });
			this.surveying = false;
			this.site = { x: at.x, y: at.y, fits: !refusal };
		}
	}

	private mayCommand(): boolean {
		if (this.team === 0) say("you are watching, and have no fleet");
		return this.team !== 0 && !this.client.ended;
	}

	private within({ x, y }: Spot): Move["To"] {
		const { right, top } = this.rig.options.bounds;
		return { X: Math.min(Math.max(x, 0), right), Y: Math.min(Math.max(y, 0), top) };
	}
}
