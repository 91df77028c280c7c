import { FlatCamera } from "../../src/page/camera.js";
import { Gestures } from "../../src/page/gestures.js";
import type { Api } from "../api.js";
import { byId } from "../dom.js";
import type { Model } from "../model.js";
import { Dots } from "./dots.js";
import { Fog } from "./fog.js";
import { showLegend } from "./legend.js";
import { drawPicked, drawViews } from "./marks.js";
import { Mesh } from "./mesh.js";
import { Routes } from "./routes.js";
import { Sheet } from "./sheet.js";

/** How many pixels a click may be from an entity. */
const pickReach = 12;

/** Draws the map whenever it or the camera has changed. The function that is returned brings an entity into sight. */
export function startMap(api: Api, model: Model): (row: number) => void {
	const canvas = byId<HTMLCanvasElement>("things");
	const camera = new FlatCamera(canvas, {
		bounds: { left: -100, bottom: -100, right: 100, top: 100 },
		maxScale: 4000,
		free: true,
	});
	// The mesh has a sheet of its own, since it is dear to draw and seldom changes.
	const ground = new Sheet(byId("ground"), camera);
	const things = new Sheet(canvas, camera);
	const mesh = new Mesh(api, model, ground);
	const fog = new Fog(api, model, things);
	const routes = new Routes(api, model, things);
	const dots = new Dots(model, things);
	const views = byId<HTMLInputElement>("show-views");

	const fit = () => {
		const bounds = model.entities.bounds();
		if (!bounds) return false;
		const { min, max } = bounds;
		const margin = (size: number) => 12 + size / 11; // or a lone entity would be framed without end
		const [across, up] = [margin(max.X - min.X), margin(max.Y - min.Y)];
		camera.options.bounds = { left: min.X - across, bottom: min.Y - up, right: max.X + across, top: max.Y + up };
		camera.fit();
		return true;
	};
	let framed = false;
	model.on(["entities"], () => {
		if (!framed) framed = fit();
	});
	model.on(["entities", "summary", "holdings", "player", "pickedSlot"], () => things.invalidate());
	model.on(["summary", "holdings"], () => showLegend(model));
	views.onchange = () => things.invalidate();
	byId("fit").onclick = fit;
	new ResizeObserver(() => camera.update()).observe(canvas);
	listenToPointer(canvas, camera, model);

	const frame = () => {
		if (ground.begin()) mesh.draw();
		if (things.begin()) {
			fog.draw();
			routes.draw();
			dots.draw();
			if (views.checked) drawViews(things, model);
			drawPicked(things, model);
		}
		requestAnimationFrame(frame);
	};
	requestAnimationFrame(frame);

	return (row) => {
		const [x, y] = [model.entities.x(row), model.entities.y(row)];
		if (Number.isNaN(x) || things.shows(x, y)) return;
		camera.moveTo(x, y);
	};
}

function listenToPointer(canvas: HTMLCanvasElement, camera: FlatCamera, model: Model): void {
	canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
		const { x, y } = camera.toWorld({ x: offsetX, y: offsetY });
		byId("pointer").textContent = `${x.toFixed(1)}, ${y.toFixed(1)}`;
	});
	new Gestures(canvas, {
		camera,
		tap(at) {
			const { x, y } = camera.toWorld(at);
			const row = model.entities.nearest(x, y, pickReach / camera.scale);
			if (row >= 0) model.pickRow(row);
		},
	});
}
