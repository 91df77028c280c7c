// The page of three.test.ts: a stage seen from above at 10 pixels a metre, over rows that the test writes.
import * as adapter from "dunlin/three";
import * as THREE from "three";
import { Fake } from "../test/represent/fake.js";

const client = new Fake();
const stage = new adapter.Stage(client);
const camera = new THREE.OrthographicCamera(-20, 20, 20, -20).translateZ(50);
const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(400, 400);
document.body.append(renderer.domElement);

/** Draws two frames, which is what an actor takes to appear. */
function draw(): void {
	for (let i = 0; i < 2; i++) {
		stage.update(camera);
		renderer.render(stage, camera);
	}
}

/** Returns a strip 4 m long, whose outer half follows a bone. */
function limb(): THREE.Object3D {
	const geometry = new THREE.PlaneGeometry(4, 2, 4).translate(2, 0, 0);
	const xs = Array.from(geometry.attributes.position.array).filter((_, i) => i % 3 === 0);
	geometry.setAttribute(
		"skinIndex",
		new THREE.Uint16BufferAttribute(
			xs.flatMap((x) => [+(x > 2), 0, 0, 0]),
			4,
		),
	);
	geometry.setAttribute(
		"skinWeight",
		new THREE.Float32BufferAttribute(
			xs.flatMap(() => [1, 0, 0, 0]),
			4,
		),
	);
	const bones = [new THREE.Bone(), Object.assign(new THREE.Bone().translateX(2), { name: "tip" })];
	const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshNormalMaterial()).add(bones[0].add(bones[1]));
	mesh.bind(new THREE.Skeleton(bones));
	return new THREE.Group().add(mesh);
}

const clips = [
	new THREE.AnimationClip("reach", 1, [new THREE.NumberKeyframeTrack("tip.position[x]", [0, 1], [2, 12])]),
	new THREE.AnimationClip("twist", 1, [new THREE.NumberKeyframeTrack("tip.rotation[x]", [0, 1], [0, Math.PI / 3])]),
];

export const lab = { ...adapter, THREE, client, stage, camera, renderer, draw, limb, clips };
Object.assign(globalThis, { lab });
