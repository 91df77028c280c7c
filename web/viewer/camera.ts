import type { Recording } from "./recording.js";

/** A view from above, with Y up the screen. It stays framed on the recording until it is moved. */
export class Camera {
	x = 0;
	y = 0;
	/** CSS pixels in one unit of the world. */
	scale = 1;
	width = 1;
	height = 1;
	private fitted = 1;
	private moved = false;

	constructor(
		canvas: HTMLCanvasElement,
		private readonly box: Pick<Recording, "min" | "max">,
	) {
		const pointers = new Map<number, PointerEvent>();
		canvas.onpointerdown = (e) => {
			canvas.setPointerCapture(e.pointerId);
			pointers.set(e.pointerId, e);
		};
		canvas.onlostpointercapture = (e) => pointers.delete(e.pointerId);
		canvas.onpointermove = (e) => {
			const last = pointers.get(e.pointerId);
			if (!last) return;
			pointers.set(e.pointerId, e);
			const other = [...pointers.values()].find((p) => p !== e);
			const gap = (a: PointerEvent, b: PointerEvent) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
			this.pan((e.clientX - last.clientX) / pointers.size, (e.clientY - last.clientY) / pointers.size);
			if (other) this.zoom(gap(e, other) / gap(last, other), (e.offsetX + other.offsetX) / 2, (e.offsetY + other.offsetY) / 2);
		};
		canvas.addEventListener(
			"wheel",
			(e) => {
				e.preventDefault();
				const pixels = e.deltaY * (e.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
				this.zoom(2 ** (-pixels / (e.ctrlKey ? 100 : 400)), e.offsetX, e.offsetY); // a touchpad's pinch sets ctrlKey
			},
			{ passive: false },
		);
	}

	screenX(x: number): number {
		return this.width / 2 + (x - this.x) * this.scale;
	}

	screenY(y: number): number {
		return this.height / 2 - (y - this.y) * this.scale;
	}

	resize(width: number, height: number): void {
		this.width = Math.max(width, 1);
		this.height = Math.max(height, 1);
		if (!this.moved) this.fit();
	}

	fit(): void {
		const { min, max } = this.box;
		const scale = 0.85 * Math.min(this.width / (max.X - min.X), this.height / (max.Y - min.Y));
		this.x = (min.X + max.X) / 2;
		this.y = (min.Y + max.Y) / 2;
		this.scale = this.fitted = Math.min(scale, 1000); // a recording may be all on one spot
		this.moved = false;
	}

	private pan(right: number, down: number): void {
		this.x -= right / this.scale;
		this.y += down / this.scale;
		this.moved = true;
	}

	/** Keeps what is under a point of the canvas there. */
	private zoom(factor: number, x: number, y: number): void {
		this.pan(this.width / 2 - x, this.height / 2 - y);
		this.scale = Math.min(Math.max(this.scale * factor, this.fitted / 16), 4000);
		this.pan(x - this.width / 2, y - this.height / 2);
	}
}
