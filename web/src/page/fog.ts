import type { Client, Fog } from "../index.js";

export interface FogImageOptions {
	/** How much of its brightness ground keeps while it is unexplored, and once it is explored. Absent means 0.25 and 0.55. */
	unexplored?: number;
	explored?: number;
}

/** The client's map of the fog as a black veil, with a pixel for each cell. Its first row is that of the least Y. */
export class FogImage {
	readonly canvas = document.createElement("canvas");
	/** The map that the canvas shows. It has no cells until the server has sent some. */
	map: Fog | undefined;
	private version = 0;

	constructor(
		private readonly client: Pick<Client, "fog">,
		private readonly options: FogImageOptions = {},
	) {}

	/** Brings the canvas up to date, and reports whether that changed it. */
	update(): boolean {
		const map = this.client.fog();
		const { cells, width, height, version } = map;
		if (version === this.version || width === 0) return false;
		const { unexplored = 0.25, explored = 0.55 } = this.options;
		const image = new ImageData(width, height);
		for (let i = 0; i < cells.length; i++) {
			image.data[4 * i + 3] = 255 * (1 - (cells[i] === 255 ? 1 : cells[i] ? explored : unexplored));
		}
		if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
		this.canvas.getContext("2d")?.putImageData(image, 0, 0);
		this.map = map;
		this.version = version;
		return true;
	}

	/** Draws the fog on a context that goes by the world's units, with Y up. */
	draw(context: CanvasRenderingContext2D): void {
		this.update();
		const { map } = this;
		if (map) context.drawImage(this.canvas, map.left, map.bottom, map.width * map.cellSize, map.height * map.cellSize);
	}
}
