import type { Client } from "dunlin";
import { Minimap } from "dunlin/page";
import type { Shore } from "../chart.js";
import type { Game } from "../game.gen.js";
import type { Orders } from "../orders.js";
import { sides } from "../palette.js";
import type { Air } from "../view/air.js";
import type { Scenery } from "../view/scenery.js";
import { element } from "./dom.js";

/** Returns a map of the whole world, from the server's overview. That counts what the player may see, in view or not. */
export function newMinimap(client: Client<Game>, shore: Shore, { air, rig }: Scenery, orders: Orders): Minimap {
	const ground = Object.assign(document.createElement("canvas"), { width: air.cells, height: air.cells });
	return new Minimap(element("minimap", HTMLCanvasElement), client, {
		bounds: rig.options.bounds,
		camera: rig,
		order: (place, { add }) => orders.move(place, add),
		paint(context) {
			ground.getContext("2d")?.putImageData(paintGround(shore, air), 0, 0);
			context.drawImage(ground, 0, 0, shore.size, shore.size);
			for (const team of [-1, 1, 2]) paintCounts(context, client, team);
		},
	});
}

function paintCounts(context: CanvasRenderingContext2D, { overview }: Client<Game>, team: number): void {
	context.fillStyle = team < 0 ? "#ffffff50" : sides[team].colour;
	context.beginPath();
	for (const { x, y, side, n } of overview.filter((square) => square.team === team)) {
		const radius = side * Math.min(0.5, team < 0 ? Math.sqrt(n) / 120 : 0.14 + Math.sqrt(n) / 22);
		const middle = x + side * (team < 0 ? 0.5 : 0.2 + 0.2 * team); // both sides show in one square
		context.moveTo(middle + radius, y + side / 2);
		context.arc(middle, y + side / 2, radius, 0, 2 * Math.PI);
	}
	context.fill();
}

function paintGround(shore: Shore, { cells, seen }: Air): ImageData {
	const image = new ImageData(cells, cells);
	const step = shore.size / cells;
	for (let i = 0; i < seen.length; i++) {
		const land = shore.at(((i % cells) + 0.5) * step, (Math.floor(i / cells) + 0.5) * step) < 0;
		const light = 0.62 + seen[i] / 670;
		image.data[4 * i] = (land ? 150 : 16) * light;
		image.data[4 * i + 1] = (land ? 184 : 112) * light;
		image.data[4 * i + 2] = (land ? 112 : 146) * light;
		image.data[4 * i + 3] = 255;
	}
	return image;
}
