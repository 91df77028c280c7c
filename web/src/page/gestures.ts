import type { Movable, Spot } from "./plane.js";

/** How the player pressed. */
export interface Press {
	/** With a finger or a pen, which has no second button. */
	touch: boolean;
	/** With Shift or the space bar held, to add to a selection or to queue an order. Firefox keeps Shift and right-click for itself. */
	add: boolean;
	/** It is the second of two taps on one spot. */
	double: boolean;
}

/** What gestures mean in a game. All are optional. */
export interface GestureHandlers {
	/**
	 * It is panned by one finger, the right button and the arrow keys, and by the left button if there is no `box`.
	 * Two fingers and the wheel zoom it. If it can turn, the middle button and a twist of two fingers do that.
	 */
	camera?: Movable;
	/** A click or a tap. */
	tap?(at: Spot, press: Press): void;
	/** Each point of a drag that would pan the camera. */
	drag?(at: Spot): void;
	/** A right-click. */
	order?(at: Spot, press: Press): void;
	/** A rectangle that is dragged with the left button, or with a finger that has first been held still. */
	box?(from: Spot, to: Spot, press: Press): void;
}

/** A press that moves by no more pixels is a click. */
const mouseSlop = 5;
const touchSlop = 10;
/** In milliseconds. */
const holdTime = 350;
const doubleTime = 350;
/** Two fingers have to twist by so many radians before the camera turns, so that a pinch does not. */
const twistSlop = 0.35;

const arrows: Record<string, Spot> = {
	ArrowLeft: { x: 1, y: 0 },
	ArrowRight: { x: -1, y: 0 },
	ArrowUp: { x: 0, y: 1 },
	ArrowDown: { x: 0, y: -1 },
};

/** The first pointer's way, from its going down. */
interface Stroke {
	does: "box" | "pan" | "turn";
	from: Spot;
	began: number;
	/** It is the right button, and a click of it is an order. */
	orders: boolean;
	dragged: boolean;
	twist: number;
}

const apart = (a: Spot, b: Spot) => Math.hypot(a.x - b.x, a.y - b.y);
const between = (a: Spot, b: Spot) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

/** Reports whether a key is meant for a control of the page's, and not for the game. */
export function typing(e: KeyboardEvent): boolean {
	return e.target instanceof Element && e.target.matches("textarea, select, [contenteditable], input:not([type=checkbox])");
}

/** Turns the mouse, fingers and the arrow keys on a canvas into moves of a camera, taps, orders and boxes. */
export class Gestures {
	/** Where the mouse is over the canvas, if it is. */
	hover: Spot | undefined;
	private readonly pointers = new Map<number, Spot>();
	private readonly keys = new Set<string>();
	private readonly listening = new AbortController();
	private readonly frame = document.createElement("div");
	private stroke: Stroke | undefined;
	private lastTap = { at: { x: 0, y: 0 }, time: -Infinity };
	private holdTimer: ReturnType<typeof setTimeout> | undefined;
	private scrolling = false;

	constructor(
		private readonly surface: HTMLElement,
		private readonly handlers: GestureHandlers,
	) {
		const options = { signal: this.listening.signal, passive: false };
		surface.style.touchAction = "none";
		this.frame.style.cssText = "position: fixed; pointer-events: none; border: 1.5px solid #fff; background: #ffffff20";
		surface.addEventListener("contextmenu", (e) => e.preventDefault(), options);
		surface.addEventListener("pointerdown", (e) => this.down(e), options);
		surface.addEventListener("pointermove", (e) => this.move(e), options);
		surface.addEventListener("pointerup", (e) => this.up(e), options);
		surface.addEventListener("pointercancel", (e) => this.release(e), options);
		surface.addEventListener("pointerleave", () => (this.hover = undefined), options);
		surface.addEventListener("wheel", (e) => this.wheel(e), options);
		addEventListener("keydown", (e) => this.key(e), options);
		addEventListener("keyup", (e) => this.keys.delete(e.code), options);
		addEventListener("blur", () => this.keys.clear(), options);
	}

	dispose(): void {
		this.listening.abort();
		this.keys.clear();
		this.endStroke();
	}

	private spotOf(e: MouseEvent): Spot {
		const { left, top } = this.surface.getBoundingClientRect();
		return { x: e.clientX - left, y: e.clientY - top };
	}

	private down(e: PointerEvent): void {
		const { camera, box } = this.handlers;
		const from = this.spotOf(e);
		this.surface.setPointerCapture(e.pointerId);
		this.pointers.set(e.pointerId, from);
		if (this.stroke) {
			// A second finger makes a pinch of it.
			Object.assign(this.stroke, { does: "pan", dragged: true });
			this.hideBox();
			return;
		}
		const mouse = e.pointerType === "mouse";
		const orders = e.button === 2 || (mouse && e.ctrlKey); // Control and click is a Mac's right button
		const turns = camera?.turn && (e.button === 1 || e.altKey);
		const does = turns ? "turn" : box && e.button === 0 && !orders && (mouse || !camera) ? "box" : "pan";
		this.stroke = { does, from, began: e.timeStamp, orders, dragged: false, twist: 0 };
		if (box && !mouse) this.holdTimer = setTimeout(() => this.showBox(from, from, 24), holdTime);
	}

	private move(e: PointerEvent): void {
		const { stroke, pointers, handlers } = this;
		const at = this.spotOf(e);
		const before = pointers.get(e.pointerId);
		const mouse = e.pointerType === "mouse";
		if (mouse) this.hover = at;
		if (!stroke || !before) return;
		if (!stroke.dragged) {
			if (apart(at, stroke.from) <= (mouse ? mouseSlop : touchSlop)) return;
			stroke.dragged = true;
			if (!mouse && handlers.box && e.timeStamp - stroke.began >= holdTime) stroke.does = "box";
			this.hideBox();
		}
		pointers.set(e.pointerId, at);
		const other = [...pointers.values()].find((spot) => spot !== at);
		if (other) this.pinch(stroke, before, at, other);
		else if (stroke.does === "box") this.showBox(stroke.from, at, 0);
		else if (stroke.does === "turn") handlers.camera?.turn?.((before.x - at.x) * 0.005);
		else {
			handlers.camera?.pan(before, at);
			handlers.drag?.(at);
		}
	}

	private pinch(stroke: Stroke, before: Spot, at: Spot, other: Spot): void {
		const { camera } = this.handlers;
		const angle = (spot: Spot) => Math.atan2(spot.y - other.y, spot.x - other.x);
		const turn = Math.asin(Math.sin(angle(at) - angle(before)));
		camera?.pan(between(before, other), between(at, other));
		camera?.zoom(Math.max(apart(at, other), 1) / Math.max(apart(before, other), 1), between(at, other));
		if (Math.abs(stroke.twist) > twistSlop) camera?.turn?.(turn);
		else stroke.twist += turn;
	}

	private up(e: PointerEvent): void {
		const { stroke, handlers } = this;
		if (!stroke || !this.release(e)) return;
		const at = this.spotOf(e);
		const press = { touch: e.pointerType !== "mouse", add: e.shiftKey || this.keys.has("Space"), double: false };
		if (stroke.dragged) {
			if (stroke.does === "box") handlers.box?.(stroke.from, at, press);
		} else if (stroke.orders) {
			handlers.order?.(at, press);
		} else if (stroke.does !== "turn" && e.button === 0) {
			press.double = e.timeStamp - this.lastTap.time < doubleTime && apart(at, this.lastTap.at) < 2 * touchSlop;
			this.lastTap = { at, time: e.timeStamp };
			handlers.tap?.(at, press);
		}
	}

	/** Forgets a pointer, and reports whether it was the last that was down. */
	private release(e: PointerEvent): boolean {
		const last = this.pointers.delete(e.pointerId) && this.pointers.size === 0;
		if (last) this.endStroke();
		return last;
	}

	private endStroke(): void {
		this.stroke = undefined;
		this.hideBox();
	}

	private showBox(a: Spot, b: Spot, margin: number): void {
		const { left, top } = this.surface.getBoundingClientRect();
		Object.assign(this.frame.style, {
			left: `${left + Math.min(a.x, b.x) - margin}px`,
			top: `${top + Math.min(a.y, b.y) - margin}px`,
			width: `${Math.abs(a.x - b.x) + 2 * margin}px`,
			height: `${Math.abs(a.y - b.y) + 2 * margin}px`,
		});
		document.body.append(this.frame);
	}

	private hideBox(): void {
		clearTimeout(this.holdTimer);
		this.frame.remove();
	}

	private wheel(e: WheelEvent): void {
		const { camera } = this.handlers;
		if (!camera) return;
		e.preventDefault();
		const pixels = e.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? e.deltaY : 33 * e.deltaY;
		camera.zoom(2 ** (-pixels / (e.ctrlKey ? 100 : 400)), this.spotOf(e)); // a touchpad's pinch sets ctrlKey
	}

	private key(e: KeyboardEvent): void {
		if (typing(e) || e.defaultPrevented || e.ctrlKey || e.metaKey || e.altKey) return;
		if (e.code === "Space" && (this.hover || this.stroke)) {
			// It is for the game, and must not press the button that was last clicked.
			e.preventDefault();
			if (document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
		}
		this.keys.add(e.code);
		if (!arrows[e.code] || !this.handlers.camera) return;
		e.preventDefault();
		if (!this.scrolling) this.scroll(performance.now());
	}

	/** Pans by a screen's height a second, for as long as an arrow is held. */
	private scroll(since: number): void {
		const { camera } = this.handlers;
		const held = [...this.keys].flatMap((code) => arrows[code] ?? []);
		this.scrolling = held.length > 0;
		if (!camera || !this.scrolling) return;
		requestAnimationFrame((now) => {
			const step = (camera.height * Math.min(Math.max(now - since, 0), 100)) / 1000;
			const middle = { x: camera.width / 2, y: camera.height / 2 };
			for (const { x, y } of held) camera.pan(middle, { x: middle.x + x * step, y: middle.y + y * step });
			this.scroll(now);
		});
	}
}
