// Times dunlin/pixi for 50,000 moving entities in Chromium, beside plain loops that set as many. Rendering is in none of them.
import { launch } from "../e2e/browsers.js";
import type { Lab } from "../e2e/pixi.page.js";
import { scriptSite } from "../e2e/site.js";

declare const lab: Lab;

const server = await scriptSite("e2e/pixi.page.ts");
const browser = await launch();
const page = await browser.newPage();
await page.goto(`http://${server.address}`);
await page.waitForFunction(() => "lab" in globalThis);
const milliseconds = await page.evaluate(() => {
	const { PIXI, client, camera, stage, picture } = lab;
	const count = 50_000;
	for (let i = 0; i < count; i++) client.add("unit", 0);
	const swarm = new PIXI.ParticleContainer();
	const particles = Array.from({ length: count }, () => swarm.addParticle(new PIXI.Particle(picture.texture)));
	const crowd = new PIXI.Container();
	const sprites = Array.from({ length: count }, () => crowd.addChild(new PIXI.Sprite(picture.texture)));
	const actors = new lab.Stage(client, camera);
	stage.show("unit", { off: { mesh: lab.particles(picture) } });
	actors.show("unit", { off: { actor: lab.sprite(picture) } });

	const work: Record<string, () => void> = {
		"a stage of particles": () => stage.update(),
		"a plain loop over particles"() {
			const { positions, headings } = client;
			for (let row = 0; row < count; row++) {
				particles[row].x = positions[3 * row];
				particles[row].y = positions[3 * row + 1];
				particles[row].rotation = headings[row];
			}
		},
		"a stage of sprites": () => actors.update(),
		"a plain loop over sprites"() {
			const { positions, headings } = client;
			for (let row = 0; row < count; row++) {
				sprites[row].position.set(positions[3 * row], positions[3 * row + 1]);
				sprites[row].rotation = headings[row];
			}
		},
	};
	// Actors are made a few in each frame.
	for (let frames = 0; Array.from(client.ids.keys()).some((row) => row < count && !actors.actorOf(row)); frames++) {
		if (frames > 1000) throw new Error("the sprites were not all made");
		for (let i = 0; i < 20; i++) actors.update();
	}
	const [warm, measured] = [50, 200];
	const totals = Object.fromEntries(Object.keys(work).map((name) => [name, 0]));
	for (let frame = 0; frame < warm + measured; frame++) {
		client.time += 1 / 60;
		const { positions, headings } = client;
		for (let row = 0; row < count; row++) {
			headings[row] = row + frame / 60;
			positions[3 * row] = ((19 * row) / count) * Math.sin(headings[row]);
			positions[3 * row + 1] = ((-19 * row) / count) * Math.cos(headings[row]);
		}
		for (const [name, run] of Object.entries(work)) {
			const start = performance.now();
			run();
			if (frame >= warm) totals[name] += (performance.now() - start) / measured;
		}
	}
	return totals;
});
for (const [name, time] of Object.entries(milliseconds)) console.log(`${name}: ${time.toFixed(2)} ms a frame`);
await browser.close();
await server.stop();
