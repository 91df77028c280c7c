// The page of the war. It joins, wires its parts together, and steps them in each frame.
import { styles } from "dunlin";
import { join, Minimap, ReplayBar } from "dunlin/page";
import { FogOfWar, MapCamera, Stage } from "dunlin/three";
import * as THREE from "three";
import { Commander } from "./commander.js";
import { element, Hud } from "./hud.js";
import { Marks } from "./marks.js";
import { dress, teamColours } from "./models.js";
import { Terrain } from "./terrain.js";

const watching = location.search === "?replay";
const client = await join("/", { match: watching ? "replay" : "" });
const rules = await (await fetch("rules.json")).json();
client.setStyle("shell", styles.none);

const canvas = /** @type {HTMLCanvasElement} */ (element("scene"));
const renderer = new THREE.WebGLRenderer({ canvas, antialias: devicePixelRatio < 2 });
const stage = new Stage(client);
const brightness = { unexplored: 0.45, explored: 0.66 };
const fog = new FogOfWar(client, stage, brightness);
const terrain = new Terrain(rules.level, fog);
const sun = new THREE.DirectionalLight("#fff1d8", 1.9);
const sky = new THREE.HemisphereLight("#e8f1ff", "#6b6250", 1.5);
sun.position.set(-0.5, -0.35, 0.8);
sky.position.set(0, 0, 1);
const scene = new THREE.Scene().add(stage, terrain.mesh, terrain.woods, sun, sky);
scene.background = new THREE.Color("#10161a");
dress(client, stage);

const view = new MapCamera(canvas, { bounds: terrain.bounds, distance: 85, nearest: 25, farthest: 320, pitch: [0.8, 1.15] });
const commander = new Commander({ client, stage, view, terrain, canvas, cell: rules.cell });
const hud = new Hud(client, commander, rules.wares, watching);
const marks = new Marks(client, view, commander, terrain);
const replayBar = watching ? new ReplayBar(element("replay"), client) : undefined;
const minimap = new Minimap(/** @type {HTMLCanvasElement} */ (element("minimap")), client, {
	bounds: terrain.bounds,
	camera: view,
	...brightness,
	paint: (context) => terrain.paint(context),
	colourOf: (row) => (client.component("Health").has(row) ? teamColours[commander.teamOf(row)] : undefined),
	order: (place, press) => commander.orderTo({ ...place, z: terrain.heightAt(place) }, press),
});

// A replay has both sides' maps, and so no fog to speak of.
fog.visible = minimap.fogged = !watching;
if (watching) Object.assign(view, { distance: 190 }).moveTo(terrain.bounds.right / 2, terrain.bounds.top / 2);
Object.assign(globalThis, { war: { client, view, commander } }); // for the browser's console, and for tests

renderer.setAnimationLoop((now) => {
	client.update(now);
	view.update();
	const ratio = Math.min(devicePixelRatio, 2);
	if (canvas.width !== Math.floor(view.width * ratio) || canvas.height !== Math.floor(view.height * ratio)) {
		renderer.setDrawingBufferSize(view.width, view.height, ratio);
	}
	commander.update();
	stage.update(view.camera);
	fog.update();
	renderer.render(scene, view.camera);
	marks.draw();
	minimap.draw();
	hud.update();
	replayBar?.update();
});
