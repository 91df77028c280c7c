import type { FlatCamera } from "../page/index.js";
import { type ActorOptions, type Host, Representation, type Source } from "../represent/index.js";
import type { Actor, Kind } from "./actors.js";
import type { Picture } from "./particles.js";

/** The share of the screen beyond each of its edges in which entities still count as in view. */
const margin = 0.1;

/**
 * A representation for a camera that looks straight down, where near means zoomed in. The distance of an entity on screen is
 * how much of the world the screen's longer side spans, and a trifle more away from the middle. Any other is infinitely far.
 */
export class Overhead extends Representation<Picture, Kind, Actor> {
	constructor(
		private readonly source: Source,
		private readonly camera: Pick<FlatCamera, "x" | "y" | "scale" | "width" | "height">,
		options: ActorOptions & { host: Host<Kind, Actor> },
	) {
		super(source, options);
	}

	protected override collect(): void {
		const { count, placed, positions, shaped, scales } = this.source;
		const { x, y, scale, width, height } = this.camera;
		const { distances, inView } = this;
		const span = Math.max(width, height) / scale;
		const [halfWidth, halfHeight] = [((0.5 + margin) * width) / scale, ((0.5 + margin) * height) / scale];
		for (let row = 0; row < count; row++) {
			const across = Math.abs(positions[3 * row] - x);
			const up = Math.abs(positions[3 * row + 1] - y);
			const beyond = Math.max(across - halfWidth, up - halfHeight);
			const seen = placed[row] && (beyond <= 0 || beyond <= this.radiusOf(row) * (shaped[row] ? Math.abs(scales[3 * row]) : 1));
			inView[row] = seen ? 1 : 0;
			distances[row] = seen ? span + (across + up) / 100 : Infinity;
		}
	}
}
