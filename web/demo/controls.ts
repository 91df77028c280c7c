import { Gestures, type Press, type Spot } from "dunlin/page";
import type { MapCamera } from "dunlin/three";
import type { Orders } from "./orders.js";

/** Turns the mouse, fingers and the keys into moves of the camera and into orders. */
export class Controls {
	private readonly gestures: Gestures;
	private readonly keys = new Set<string>();

	constructor(
		surface: HTMLElement,
		private readonly rig: MapCamera,
		private readonly orders: Orders,
	) {
		this.gestures = new Gestures(surface, {
			camera: rig,
			tap: (at, press) => this.tap(at, press),
			box: (from, to, { add }) => orders.selectBox(from, to, add),
			order: (at, { add }) => (orders.building ? orders.toggleBuilding() : orders.move(rig.toWorld(at), add)),
		});
		addEventListener("keydown", (e) => this.key(e));
		addEventListener("keyup", (e) => this.keys.delete(e.code));
		addEventListener("blur", () => this.keys.clear());
	}

	update(seconds: number): void {
		const { rig, gestures } = this;
		const held = (more: string, less: string) => seconds * (Number(this.keys.has(more)) - Number(this.keys.has(less)));
		const middle = { x: rig.width / 2, y: rig.height / 2 };
		const [right, ahead, closer] = [held("KeyD", "KeyA"), held("KeyW", "KeyS"), held("Equal", "Minus")];
		rig.turn(1.5 * held("KeyQ", "KeyE"));
		if (right || ahead) rig.pan(middle, { x: middle.x - right * rig.height, y: middle.y + ahead * rig.height });
		if (closer) rig.zoom(Math.exp(1.5 * closer), middle);
		void this.orders.survey(gestures.hover && rig.toWorld(gestures.hover));
	}

	/** A finger has no second button, so its tap is an order unless it is on a ship of the player's. */
	private tap(at: Spot, { touch, add }: Press): void {
		const { orders, rig } = this;
		const ship = orders.shipAt(at);
		if (orders.building) orders.build(rig.toWorld(at));
		else if (touch && !ship && orders.selection.ids.length > 0) orders.move(rig.toWorld(at), add);
		else orders.selection.select([ship], add);
	}

	private key(e: KeyboardEvent): void {
		if ((e.target instanceof HTMLElement && e.target.matches("[type=text]")) || e.ctrlKey || e.metaKey) return;
		if (e.code.startsWith("Key")) e.preventDefault(); // or a list that has the focus would jump to that letter
		this.keys.add(e.code);
		if (e.repeat) return;
		// Keys that steer go by their place on the keyboard, and these by their letter.
		const key = e.key.toLowerCase();
		if (key === "b" || (key === "escape" && this.orders.building)) this.orders.toggleBuilding();
		else if (key === "escape") this.orders.selection.clear();
		else if (key === "f") this.orders.selection.selectAll();
		else if (key === "h") document.body.classList.toggle("bare");
	}
}
