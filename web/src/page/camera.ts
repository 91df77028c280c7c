import type { Camera } from "../index.js";
import { type Bounds, clamp, freshContext, type Movable, type Spot } from "./plane.js";

export interface FlatCameraOptions {
	/** The ground that it shows whole until it is moved. The game may change it at any time. */
	bounds: Bounds;
	/** The most CSS pixels that a unit may take. Absent means 100, or what the bounds take if that is more. */
	maxScale?: number;
	/** Lets it leave the bounds, and zoom far out of them. */
	free?: boolean;
}

/** A camera that looks straight down, with Y up the screen. */
export class FlatCamera implements Movable {
	/** The place in the middle of the screen. */
	x = 0;
	y = 0;
	/** The CSS pixels in one unit of the world. */
	scale = 1;
	width = 1;
	height = 1;
	private moved = false;

	constructor(
		private readonly canvas: Element,
		readonly options: FlatCameraOptions,
	) {
		this.update();
	}

	/** Takes in the size of the canvas. Call it in each frame; `begin` and a `Stage` do. */
	update(): void {
		this.width = Math.max(this.canvas.clientWidth, 1);
		this.height = Math.max(this.canvas.clientHeight, 1);
		if (!this.moved) this.fit();
	}

	/** Shows all of the bounds, also as they or the canvas change, until it is next moved. */
	fit(): void {
		const { left, bottom, right, top } = this.options.bounds;
		this.x = (left + right) / 2;
		this.y = (bottom + top) / 2;
		this.scale = this.fittingScale;
		this.moved = false;
	}

	private get fittingScale(): number {
		const { left, bottom, right, top } = this.options.bounds;
		const scale = Math.min(this.width / (right - left), this.height / (top - bottom));
		return scale < Infinity ? scale : (this.options.maxScale ?? 100); // the bounds may be a point
	}

	moveTo(x: number, y: number): void {
		const { bounds, free } = this.options;
		// The edge of the bounds may come a little way onto the screen, and what fits there stays whole.
		const keep = (middle: number, pixels: number, least: number, most: number) => {
			const half = Math.min((0.455 * pixels) / this.scale, (most - least) / 2);
			return free ? middle : clamp(middle, least + half, most - half);
		};
		this.x = keep(x, this.width, bounds.left, bounds.right);
		this.y = keep(y, this.height, bounds.bottom, bounds.top);
		this.moved = true;
	}

	pan(from: Spot, to: Spot): void {
		this.moveTo(this.x - (to.x - from.x) / this.scale, this.y + (to.y - from.y) / this.scale);
	}

	zoom(factor: number, at: Spot): void {
		const { maxScale = 100, free } = this.options;
		const place = this.toWorld(at);
		this.scale = clamp(this.scale * factor, this.fittingScale / (free ? 16 : 1.1), Math.max(maxScale, this.fittingScale));
		this.pan(this.toScreen(place), at);
	}

	toWorld({ x, y }: Spot): Spot {
		return { x: this.x + (x - this.width / 2) / this.scale, y: this.y - (y - this.height / 2) / this.scale };
	}

	toScreen({ x, y }: Spot): Spot {
		return { x: this.screenX(x), y: this.screenY(y) };
	}

	screenX(x: number): number {
		return this.width / 2 + (x - this.x) * this.scale;
	}

	screenY(y: number): number {
		return this.height / 2 - (y - this.y) * this.scale;
	}

	/**
	 * Returns what to give `Client.look`: the ground on screen, and a tenth more, so that entities arrive before they are seen.
	 * It keeps within the bounds, since a server cuts a view that is too large down round its middle.
	 */
	view(): Camera {
		const { bounds, free } = this.options;
		const span = (middle: number, pixels: number, least: number, most: number) => {
			const half = (0.55 * pixels) / this.scale;
			return free ? [middle - half, middle + half] : [clamp(middle - half, least, most), clamp(middle + half, least, most)];
		};
		const [left, right] = span(this.x, this.width, bounds.left, bounds.right);
		const [bottom, top] = span(this.y, this.height, bounds.bottom, bounds.top);
		const [halfWidth, halfHeight] = [(right - left) / 2, (top - bottom) / 2];
		return { x: left + halfWidth, y: bottom + halfHeight, halfWidth, halfHeight, resolution: 1 / this.scale };
	}

	/** Starts a frame on a 2D canvas. It clears the canvas, and returns a context that draws in the world's units. */
	begin(): CanvasRenderingContext2D {
		this.update();
		const context = freshContext(this.canvas as HTMLCanvasElement);
		context.transform(this.scale, 0, 0, -this.scale, this.screenX(0), this.screenY(0));
		return context;
	}
}
