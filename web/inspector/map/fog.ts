import type { Api } from "../api.js";
import { byId, showOptions } from "../dom.js";
import type { Model } from "../model.js";
import { poll } from "../poll.js";
import type { Sheet } from "./sheet.js";

/** The fog is fetched with so many cells along the longer side of the screen. */
const cellsAlong = 512;

/** The value of a cell that is in sight. Less is ground that has been explored, down to 0 for what never has. */
const inSight = 255;

/** Shades what one team does not see. That is the team of the chosen player, unless another is asked for. */
export class Fog {
	private readonly canvas = document.createElement("canvas");
	private placed?: { x: number; y: number; cell: number };

	constructor(
		api: Api,
		model: Model,
		private readonly sheet: Sheet,
	) {
		const select = byId<HTMLSelectElement>("fog");
		const refresh = poll(500, async () => {
			const teams = model.entities.teams().map((team): [string, string] => [`${team}`, `Team ${team}`]);
			showOptions(select, [["player", "The player's team"], ["none", "None"], ...teams]);
			const team = select.value === "player" ? model.player?.teams?.[0] : Number(select.value);
			if (team === undefined || Number.isNaN(team)) this.placed = undefined;
			else await this.fetch(api, team);
			sheet.invalidate();
		});
		select.onchange = refresh;
	}

	private async fetch(api: Api, team: number): Promise<void> {
		const { camera } = this.sheet;
		const pixels = Math.max(camera.width, camera.height) / cellsAlong;
		const width = Math.ceil(camera.width / pixels);
		const height = Math.ceil(camera.height / pixels);
		const placed = { ...camera.toWorld({ x: 0, y: camera.height }), cell: pixels / camera.scale };
		const cells = new Uint8Array(await api.bytes("fog", { team, ...placed, width, height }));
		this.placed = cells.length > 0 ? placed : undefined;
		const image = new ImageData(width, height);
		for (let i = 0; i < cells.length; i++) {
			// What is in sight is lit as well, since a shade alone would not show on a dark map.
			if (cells[i] === inSight) image.data.set([190, 215, 255, 26], 4 * i);
			else image.data[4 * i + 3] = (inSight - cells[i]) ** 2 / 640;
		}
		this.canvas.width = width;
		this.canvas.height = height;
		this.canvas.getContext("2d")?.putImageData(image, 0, 0);
	}

	draw(): void {
		if (!this.placed) return;
		const { x, y, cell } = this.placed;
		const { width, height } = this.canvas;
		this.sheet.inWorld(x, y, () => this.sheet.pen.drawImage(this.canvas, 0, 0, width * cell, height * cell));
	}
}
