// The feed example in a browser, drawn by PixiJS. The server sends only what is on screen, and no finer than a pixel.
import { FlatCamera, Gestures, join } from "dunlin/page";
import { particles, Stage, sprite } from "dunlin/pixi";
import { Application, Graphics } from "pixi.js";

const block = 100;
const edge = (25 * block) / 2;

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const status = document.querySelector("output") as HTMLOutputElement;
const app = new Application();
await app.init({ canvas, resizeTo: window, resolution: devicePixelRatio, antialias: true, background: "#10151c" });
const client = await join("/");

const camera = new FlatCamera(canvas, { bounds: { left: -edge, bottom: -edge, right: edge, top: edge }, maxScale: 20 });
camera.zoom(camera.width / 500 / camera.scale, { x: camera.width / 2, y: camera.height / 2 });
new Gestures(canvas, { camera });
const stage = app.stage.addChild(new Stage(client, camera));

const streets = stage.addChild(new Graphics());
for (let x = block / 2 - edge; x < edge; x += block) {
	for (let y = block / 2 - edge; y < edge; y += block) streets.circle(x, y, 39);
}
streets.stroke({ color: "#202b39", width: 10 });

// A bus is a sprite while the screen spans under 600 m, and otherwise a particle. Pictures are white, and get a tint.
const texture = app.renderer.generateTexture(new Graphics().roundRect(0, 0, 120, 48, 10).fill("#fff"));
const bus = { texture, size: 12, minPixels: 6 };
stage.show("", { high: { to: 600, actor: sprite(bus) }, off: { mesh: particles(bus) }, radius: 6 });
const silent = client.component("Stale");

let rate = 0;
let received = 0;
setInterval(() => {
	rate = client.stats.bytesReceived - received;
	received += rate;
}, 1000);

app.ticker.add(() => {
	if (client.ended) return;
	stage.look();
	client.update(performance.now());
	for (let row = 0; row < client.count; row++) {
		stage.setTint(row, client.template(row) === "flare" ? 0xffffff : silent.has(row) ? 0xf2645a : 0xffc94d);
	}
	stage.update();
	status.value = `${client.count} entities · ${(1 / camera.scale).toFixed(2)} m a pixel · ${rate} bytes a second`;
});
