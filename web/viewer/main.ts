// The page that `dunlin play` and `dunlin replay` serve. The picture and the bars only read a client, so whatever feeds that may change.
import { Client } from "dunlin";
import { element, showStatus } from "./bar.js";
import { Camera } from "./camera.js";
import { drawGrid } from "./grid.js";
import { Picture } from "./picture.js";
import type { Recording } from "./recording.js";
import { ReplayBar } from "./replay.js";

const recording: Recording = await (await fetch("recording.json")).json();
const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const g = canvas.getContext("2d") as CanvasRenderingContext2D;
const client = new Client("./");
const camera = new Camera(canvas, recording);
const picture = new Picture(client, camera);
const replay = recording.replay ? new ReplayBar(client, recording) : undefined;
document.title = `${recording.name} · Dunlin`;
element("fit").onclick = () => camera.fit();

requestAnimationFrame(function frame(now) {
	requestAnimationFrame(frame);
	if (!client.ended) client.update(now);
	replay?.update();
	if (replay?.jumping) picture.dropTrails();
	camera.resize(canvas.clientWidth, canvas.clientHeight);
	const width = Math.round(camera.width * devicePixelRatio);
	const height = Math.round(camera.height * devicePixelRatio);
	if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
	g.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	g.clearRect(0, 0, camera.width, camera.height);
	g.font = "12px system-ui, sans-serif";
	drawGrid(g, camera);
	picture.draw(g);
	showStatus(client, recording);
});
