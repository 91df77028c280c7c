// The page of pixi.test.ts and of the benchmark: a stage at 10 pixels a metre, over rows that the test writes.
import { FlatCamera } from "dunlin/page";
import * as adapter from "dunlin/pixi";
import * as PIXI from "pixi.js";
import { Fake } from "../test/represent/fake.js";

async function setUp() {
	const app = new PIXI.Application();
	await app.init({ width: 400, height: 400, autoStart: false, preserveDrawingBuffer: true });
	document.body.append(app.canvas);
	const client = new Fake();
	const camera = new FlatCamera(app.canvas, { bounds: { left: -20, bottom: -20, right: 20, top: 20 }, free: true });
	const stage = app.stage.addChild(new adapter.Stage(client, camera));
	// The front half is white and the rear half grey, and the picture's upper left corner is missing.
	const shape = new PIXI.Graphics().rect(20, 0, 20, 20).fill("#fff").rect(0, 10, 20, 10).fill("#808080");
	const picture = { texture: app.renderer.generateTexture(shape), size: 4 };
	/** Draws two frames, which is what an actor takes to appear. */
	const draw = () => {
		for (let i = 0; i < 2; i++) {
			stage.update();
			app.render();
		}
	};
	return { ...adapter, PIXI, app, client, camera, stage, picture, draw };
}

export type Lab = Awaited<ReturnType<typeof setUp>>;
void setUp().then((lab) => Object.assign(globalThis, { lab }));
