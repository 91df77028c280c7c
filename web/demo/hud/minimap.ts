import type { Count } from "dunlin";
import type { Shore } from "../chart.js";
import type { Orders } from "../orders.js";
import { sides } from "../palette.js";
import type { Air } from "../view/air.js";
import type { Rig } from "../view/rig.js";
import { element, freshContext } from "./dom.js";

/** The whole world, north up, from the server's overview. That counts what the player may see, in view or not. */
export class Minimap {
	private readonly canvas = element("minimap", HTMLCanvasElement);
	private readonly ground = document.createElement("canvas");

	constructor(
		private readonly shore: Shore,
		private readonly air: Air,
		private readonly rig: Rig,
		orders: Orders,
	) {
		this.ground.width = this.ground.height = air.cells;
		const place = (e: PointerEvent) => ({
			x: (e.offsetX / this.canvas.clientWidth) * shore.size,
			y: (1 - e.offsetY / this.canvas.clientHeight) * shore.size,
		});
		const look = (e: PointerEvent) => e.buttons === 1 && rig.moveTo(place(e).x, place(e).y);
		this.canvas.addEventListener("pointerdown", (e) => (e.button === 2 ? orders.move(place(e), e.shiftKey) : look(e)));
		this.canvas.addEventListener("pointermove", look);
		this.canvas.addEventListener("contextmenu", (e) => e.preventDefault());
	}

	draw(overview: readonly Count[]): void {
		const { size } = this.shore;
		const context = freshContext(this.canvas);
		const scale = this.canvas.clientWidth / size;
		context.transform(scale, 0, 0, -scale, 0, size * scale);
		this.paintGround();
		context.drawImage(this.ground, 0, 0, size, size);
		for (const team of [-1, 1, 2]) {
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
		const { width, height } = this.rig;
		context.beginPath();
		for (const [x, y] of [
			[0, 0],
			[width, 0],
			[width, height],
			[0, height],
		]) {
			const corner = this.rig.ground({ x, y });
			context.lineTo(corner.x, corner.y);
		}
		context.closePath();
		context.strokeStyle = "#ffffffc0";
		context.lineWidth = 1 / scale;
		context.stroke();
	}

	private paintGround(): void {
		const { cells, seen } = this.air;
		const image = new ImageData(cells, cells);
		const step = this.shore.size / cells;
		for (let i = 0; i < seen.length; i++) {
			const land = this.shore.at(((i % cells) + 0.5) * step, (Math.floor(i / cells) + 0.5) * step) < 0;
			const light = 0.62 + seen[i] / 670;
			image.data[4 * i] = (land ? 150 : 16) * light;
			image.data[4 * i + 1] = (land ? 184 : 112) * light;
			image.data[4 * i + 2] = (land ? 112 : 146) * light;
			image.data[4 * i + 3] = 255;
		}
		this.ground.getContext("2d")?.putImageData(image, 0, 0);
	}
}
