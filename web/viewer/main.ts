// The page that `dunlin play` and `dunlin replay` serve. The picture and the bars only read a client, so whatever feeds that may change.
import { FlatCamera, freshContext, Gestures, join, ReplayBar } from "dunlin/page";
import { element, showStatus } from "./bar.js";
import { boundsOf, growRound } from "./bounds.js";
import { drawGrid } from "./grid.js";
import { Picture } from "./picture.js";
import type { Recording } from "./recording.js";

const recording: Recording = await (await fetch("recording.json")).json();
const client = await join("./");
const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const camera = new FlatCamera(canvas, { bounds: boundsOf(recording), maxScale: 1000, free: true });
const picture = new Picture(client, camera);
const replay = recording.replay ? new ReplayBar(element("replay"), client) : undefined;
new Gestures(canvas, { camera });
document.title = `${recording.name} · Dunlin`;
element("fit").onclick = () => camera.fit();

requestAnimationFrame(function frame(now) {
	requestAnimationFrame(frame);
	client.update(now);
	if (replay) {
		replay.update();
		if (replay.jumping) picture.dropTrails();
		growRound(client, recording);
		camera.options.bounds = boundsOf(recording);
	}
	camera.update();
	const g = freshContext(canvas);
	g.font = "12px system-ui, sans-serif";
	drawGrid(g, camera);
	picture.draw(g);
	showStatus(client, recording);
});
