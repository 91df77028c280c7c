import type { Orders } from "./orders.js";
import type { Rig, Spot } from "./view/rig.js";

/** A press that moves by fewer pixels is a click. */
const slop = 5;

interface Press {
	does: "select" | "pan" | "turn";
	from: Spot;
	/** The place on the sea that was pressed. */
	place: Spot;
	dragged: boolean;
}

/** Turns the mouse and the keys into moves of the camera and into orders. */
export class Controls {
	pointer: Spot = { x: 0, y: 0 };
	private press: Press | undefined;
	private readonly keys = new Set<string>();

	constructor(
		surface: HTMLElement,
		private readonly rig: Rig,
		private readonly orders: Orders,
	) {
		surface.addEventListener("contextmenu", (e) => e.preventDefault());
		surface.addEventListener("pointerdown", (e) => {
			surface.setPointerCapture(e.pointerId);
			this.down(e);
		});
		surface.addEventListener("pointermove", (e) => this.moved(e));
		surface.addEventListener("pointerup", (e) => this.up(e));
		surface.addEventListener("pointercancel", () => (this.press = undefined));
		surface.addEventListener("wheel", (e) => this.wheel(e), { passive: false });
		addEventListener("keydown", (e) => this.key(e));
		addEventListener("keyup", (e) => this.keys.delete(e.code));
		addEventListener("blur", () => this.keys.clear());
	}

	/** Where the box that is being dragged began, if there is one. */
	get box(): Spot | undefined {
		return this.press?.does === "select" && this.press.dragged && !this.orders.building ? this.press.from : undefined;
	}

	update(seconds: number): void {
		const held = (...codes: string[]) => (codes.some((code) => this.keys.has(code)) ? seconds : 0);
		this.rig.bearing += 1.5 * (held("KeyQ") - held("KeyE"));
		this.rig.pan(held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"), held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown"));
		const out = held("Minus") - held("Equal");
		if (out) this.rig.zoom(Math.exp(1.5 * out), { x: this.rig.width / 2, y: this.rig.height / 2 });
	}

	private down(e: PointerEvent): void {
		this.pointer = { x: e.clientX, y: e.clientY };
		// Control and click is a Mac's right button.
		const does = e.button === 1 || e.altKey ? "turn" : e.button === 2 || e.ctrlKey ? "pan" : "select";
		this.press = { does, from: this.pointer, place: this.rig.ground(this.pointer), dragged: false };
	}

	private moved(e: PointerEvent): void {
		const { press, pointer: before } = this;
		this.pointer = { x: e.clientX, y: e.clientY };
		if (!press) return;
		press.dragged ||= Math.hypot(e.clientX - press.from.x, e.clientY - press.from.y) > slop;
		if (press.dragged && press.does === "pan") this.rig.hold(press.place, this.pointer);
		if (press.does === "turn") this.rig.bearing -= (e.clientX - before.x) * 0.005;
	}

	private up(e: PointerEvent): void {
		const { press, pointer, orders } = this;
		this.press = undefined;
		if (press?.does === "select") {
			if (orders.building) orders.build(this.rig.ground(pointer));
			else if (press.dragged) orders.selectBox(press.from, pointer, e.shiftKey);
			else orders.selectAt(pointer, e.shiftKey);
		} else if (press?.does === "pan" && !press.dragged) {
			if (orders.building) orders.toggleBuilding();
			else orders.move(press.place, e.shiftKey);
		}
	}

	private wheel(e: WheelEvent): void {
		e.preventDefault();
		const pixels = e.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? e.deltaY : e.deltaY * 33;
		this.rig.zoom(Math.exp(pixels * 0.0016), { x: e.clientX, y: e.clientY });
	}

	private key(e: KeyboardEvent): void {
		const inField =
			e.target instanceof HTMLElement && e.target.matches(e.code.startsWith("Arrow") ? "input, select" : "[type=text]");
		if (inField || e.ctrlKey || e.metaKey) return;
		if (e.code.startsWith("Key")) e.preventDefault(); // or a list that has the focus would jump to that letter
		this.keys.add(e.code);
		if (e.repeat) return;
		// Keys that steer go by their place on the keyboard, and these by their letter.
		const key = e.key.toLowerCase();
		if (key === "b" || (key === "escape" && this.orders.building)) this.orders.toggleBuilding();
		else if (key === "escape") this.orders.selected.clear();
		else if (key === "f") this.orders.selectAll();
		else if (key === "h") document.body.classList.toggle("bare");
	}
}
