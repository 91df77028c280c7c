// What each template looks like. Models face +X, with Z up.
import { instances } from "dunlin/three";
import * as THREE from "three";

export const teamColours = ["#3f9bff", "#ff5544"];
export const teamNames = ["Blue", "Red"];
export const units = ["infantry", "tank", "artillery", "truck"];

/** The radius by which each kind is picked and marked. @type {Record<string, number>} */
export const radii = { infantry: 0.8, tank: 2, artillery: 2, truck: 2, base: 5, tower: 2.6, wall: 2.4, gate: 2.4 };

/** @type {(long: number, wide: number, high: number, x?: number, y?: number, z?: number) => THREE.BufferGeometry} */
const box = (long, wide, high, x = 0, y = 0, z = 0) => new THREE.BoxGeometry(long, wide, high).translate(x, y, z + high / 2);
/** @type {(radius: number, high: number, z?: number) => THREE.BufferGeometry} */
const drum = (radius, high, z = 0) =>
	new THREE.CylinderGeometry(0.85 * radius, radius, high, 8).rotateX(Math.PI / 2).translate(0, 0, z + high / 2);
/** @type {(radius: number, z?: number) => THREE.BufferGeometry} */
const ball = (radius, z = 0) => new THREE.IcosahedronGeometry(radius).translate(0, 0, z);

const tracks = () => [box(3, 0.6, 0.7, 0, 0.85), box(3, 0.6, 0.7, 0, -0.85)];

/** Each has parts in its team's colour, in dark steel and in stone. @type {Record<string, Record<string, THREE.BufferGeometry[]>>} */
const models = {
	infantry: { team: [drum(0.48, 1.25)], stone: [ball(0.33, 1.5)], steel: [box(1.1, 0.16, 0.16, 0.5, -0.3, 0.95)] },
	tank: { team: [box(2.7, 1.7, 0.7, 0, 0, 0.4)], steel: tracks() },
	turret: { team: [drum(0.85, 0.6)], steel: [box(2, 0.26, 0.26, 1.5, 0, 0.2)] },
	artillery: { team: [box(2.6, 1.4, 0.5, 0, 0, 0.4)], steel: tracks() },
	howitzer: { stone: [box(1.3, 1.2, 0.8)], steel: [box(3.2, 0.36, 0.36, 1.6).rotateY(-0.7).translate(0, 0, 0.3)] },
	truck: { team: [box(1, 1.8, 1.3, 1.1, 0, 0.35)], stone: [box(2.3, 1.9, 0.3, -0.55, 0, 0.5)], steel: [box(2.8, 1.7, 0.5)] },
	shell: { steel: [ball(0.45)] },
	base: { stone: [box(7.8, 7.8, 2.6), drum(1, 6.5)], team: [box(6, 6, 1.4, 0, 0, 2.6), box(2.2, 0.2, 1.3, 1.6, 0, 5.2)] },
	tower: { stone: [drum(2, 3)], team: [drum(1.9, 0.6, 3)] },
	cupola: { team: [drum(1, 0.8)], steel: [box(2.2, 0.3, 0.3, 1.6, 0, 0.3)] },
	wall: { stone: [box(3.9, 4, 2)], team: [box(2, 2, 0.2, 0, 0, 2)] },
	gate: {
		stone: [-1.75, 1.75].flatMap((x) => [box(0.5, 0.5, 2.8, x, 1.75), box(0.5, 0.5, 2.8, x, -1.75)]),
		team: [-1.75, 1.75].flatMap((at) => [box(0.5, 4, 0.4, at, 0, 2.8), box(4, 0.5, 0.4, 0, at, 2.8)]),
	},
};

/**
 * Gives each template its look, and each entity its team's colour, which is dim while it is only remembered.
 * @param {import("dunlin").Client} client @param {import("dunlin/three").Stage} stage
 */
export function dress(client, stage) {
	/** @param {string} color */
	const paint = (color) => new THREE.MeshLambertMaterial({ color, flatShading: true });
	/** @type {Record<string, THREE.Material>} */
	const materials = { team: paint("#ffffff"), steel: paint("#33383d"), stone: paint("#d9d2c0") };
	materials.shadow = new THREE.MeshBasicMaterial({ color: "#000", transparent: true, opacity: 0.22, depthWrite: false });
	for (const [name, parts] of Object.entries(models)) {
		const shadow = units.includes(name)
			? [new THREE.CircleGeometry(radii[name], 12).translate(0.15 * radii[name], 0.1, 0.06)]
			: [];
		const meshes = Object.entries({ ...parts, shadow }).flatMap(([part, geometries]) =>
			geometries.map((geometry) => ({ geometry, material: materials[part], tinted: part === "team" })),
		);
		stage.show(name, { off: { mesh: instances(meshes) }, radius: radii[name] });
	}
	const team = client.component("Team").field("Value");
	const remembered = client.component("FogMemory");
	/** @param {number} row */
	const tint = (row) =>
		stage.tint(row, new THREE.Color(teamColours[team.data[row]] ?? "#fff").multiplyScalar(remembered.has(row) ? 0.2 : 1));
	client.onAdd(tint);
	client.onChange("FogMemory", tint);
}
