import { FlatCamera, Gestures, join, Selection } from "dunlin/page";
import { particles, Stage } from "dunlin/pixi";
import { Application, Graphics } from "pixi.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const app = new Application();
await app.init({ canvas, resizeTo: window, resolution: devicePixelRatio, background: "#10161a" });
/** @type {string[]} */
const rows = await (await fetch("field.json")).json();

const client = await join("/");
const camera = new FlatCamera(canvas, { bounds: { left: 0, bottom: 0, right: 120, top: 64 } });
const stage = app.stage.addChild(new Stage(client, camera));

// Within the stage, lengths are in metres, and Y is up.
const ground = stage.addChild(new Graphics());
rows.toReversed().forEach((row, y) => {
	for (let x = 0; x < row.length; x++) {
		ground.rect(4 * x, 4 * y, 4, 4).fill({ "^": "#a9b872", "/": "#b3a46c" }[row[x]] ?? "#5d8547");
	}
});

const arrow = new Graphics().poly([0, 0, 40, 16, 0, 32, 8, 16]).fill("white");
stage.show("soldier", { off: { mesh: particles({ texture: app.renderer.generateTexture(arrow), size: 1.8 }) }, radius: 1 });

app.ticker.add(() => {
	client.update(performance.now());
	stage.update();
});

const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const mine = client.component("Soldier").field("Mine");
const selection = new Selection(client, (row) => mine.data[row] === 1);
stage.showFog();

/** @param {import("dunlin/page").Spot} at */
function march(at) {
	const { x, y } = camera.toWorld(at);
	if (selection.ids.length > 0) client.send("March", { Soldiers: selection.ids, To: { X: x, Y: y } });
}
new Gestures(canvas, { camera, box: (from, to) => selection.select(stage.pickBox(from, to)), tap: march, order: march });
client.onRefusal((_, text) => console.warn(text));

app.ticker.add(() => {
	for (let row = 0; row < client.count; row++) {
		stage.setTint(row, selection.has(row) ? "#ffffff" : mine.data[row] ? "#6cc4ff" : "#ff5a4f");
	}
	output.value = `${selection.ids.length} chosen. Drag a box round your soldiers, and then click on the ground.`;
});
