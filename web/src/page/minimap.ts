import type { Client } from "../index.js";
import { FogImage, type FogImageOptions } from "./fog.js";
import { Gestures, type Press } from "./gestures.js";
import { type Bounds, freshContext, type Movable, type Spot } from "./plane.js";

export interface MinimapOptions extends FogImageOptions {
	/** The ground that it shows. Give its canvas the same shape. */
	bounds: Bounds;
	/** The map outlines what this sees, and a click, a tap or a drag moves it. */
	camera: Movable;
	/** Draws the ground, under the fog. The context goes by the world's units, with Y up. Absent means plain grey. */
	paint?(context: CanvasRenderingContext2D): void;
	/** Returns the colour of an entity's dot, or nothing to leave it out. */
	colourOf?(row: number): string | undefined;
	/** Is called for a right-click, with its place. */
	order?(place: Spot, press: Press): void;
}

/** Milliseconds between repaintings. */
const interval = 100;
/** In CSS pixels. */
const dotSide = 3;

/** A map of the whole world, with the fog, a dot for each entity, and the outline of the camera's picture. */
export class Minimap {
	/** False leaves the fog out. */
	fogged = true;
	private readonly fog: FogImage;
	private drawn = -Infinity;

	constructor(
		private readonly canvas: HTMLCanvasElement,
		private readonly client: Pick<Client, "fog" | "count" | "placed" | "positions">,
		private readonly options: MinimapOptions,
	) {
		this.fog = new FogImage(client, options);
		const look = (at: Spot) => {
			const { x, y } = this.toWorld(at);
			options.camera.moveTo(x, y);
			this.drawn = -Infinity;
		};
		new Gestures(canvas, { tap: look, drag: look, order: (at, press) => options.order?.(this.toWorld(at), press) });
	}

	/** Call it in each frame. It repaints ten times a second. */
	draw(): void {
		if (performance.now() - this.drawn < interval || this.canvas.clientWidth === 0) return;
		this.drawn = performance.now();
		const { bounds, camera, paint, colourOf } = this.options;
		const { count, placed, positions } = this.client;
		const context = freshContext(this.canvas);
		const scale = this.canvas.clientWidth / (bounds.right - bounds.left);
		const scaleY = this.canvas.clientHeight / (bounds.top - bounds.bottom);
		context.transform(scale, 0, 0, -scaleY, -bounds.left * scale, bounds.top * scaleY);
		context.fillStyle = "#39434d";
		context.fillRect(bounds.left, bounds.bottom, bounds.right - bounds.left, bounds.top - bounds.bottom);
		paint?.(context);
		if (this.fogged) this.fog.draw(context);

		const side = dotSide / scale;
		for (let row = 0; colourOf && row < count; row++) {
			const colour = placed[row] && colourOf(row);
			if (!colour) continue;
			context.fillStyle = colour;
			context.fillRect(positions[3 * row] - side / 2, positions[3 * row + 1] - side / 2, side, side);
		}

		context.beginPath();
		for (let i = 0; i < 4; i++) {
			const { x, y } = camera.toWorld({ x: i === 1 || i === 2 ? camera.width : 0, y: i < 2 ? 0 : camera.height });
			context.lineTo(x, y);
		}
		context.closePath();
		context.strokeStyle = "#ffffffc0";
		context.lineWidth = 1 / scale;
		context.stroke();
	}

	private toWorld({ x, y }: Spot): Spot {
		const { left, bottom, right, top } = this.options.bounds;
		return { x: left + (x / this.canvas.clientWidth) * (right - left), y: top - (y / this.canvas.clientHeight) * (top - bottom) };
	}
}
