import * as THREE from "three";

/** @typedef {{ X: number, Y: number, Z: number }} Corner */
/** @typedef {{ corners: Corner[], kind: string, colour: THREE.Color }} Face */
/** @typedef {{ Kinds: string[], Floor: { Vertices: Corner[], Faces: number[][], Kinds: string } }} Level */

/** @type {Record<string, string>} */
const colours = {
	ground: "#6f9350",
	high: "#93ac62",
	road: "#b9b09a",
	mud: "#7a5f42",
	ramp: "#b3a46c",
	rock: "#7d8a66",
	bridge: "#a9743f",
};
const cliff = new THREE.Color("#a58a68");

/**
 * Returns the geometry of some faces. What is raised has sides where no neighbour joins it.
 * @param {Face[]} faces @param {Set<string>} edges
 */
function sculpt(faces, edges) {
	const [places, shades] = /** @type {number[][]} */ ([[], []]);
	/** @param {Corner[]} corners @param {THREE.Color} colour */
	const addQuad = (corners, colour) => {
		for (const { X, Y, Z } of [0, 1, 2, 0, 2, 3].map((i) => corners[i])) {
			places.push(X, Y, Z);
			shades.push(colour.r, colour.g, colour.b);
		}
	};
	for (const { corners, kind, colour } of faces) {
		addQuad(corners, colour);
		corners.forEach((a, i) => {
			const b = corners[(i + 1) % 4];
			const Z = kind === "bridge" ? a.Z - 0.7 : 0;
			if (a.Z + b.Z > 0 && !edges.has(JSON.stringify([b, a]))) addQuad([a, { ...a, Z }, { ...b, Z }, b], cliff);
		});
	}
	const geometry = new THREE.BufferGeometry()
		.setAttribute("position", new THREE.Float32BufferAttribute(places, 3))
		.setAttribute("color", new THREE.Float32BufferAttribute(shades, 3));
	geometry.computeVertexNormals();
	return geometry;
}

/** Returns pines that stand on some faces, three on each. @param {Face[]} faces @param {import("dunlin/three").FogOfWar} fog */
function plant(faces, fog) {
	const pine = new THREE.ConeGeometry(1.3, 3.6, 6).rotateX(Math.PI / 2).translate(0, 0, 1.8);
	const needles = fog.shade(new THREE.MeshLambertMaterial({ color: "#3d7a4a", flatShading: true }));
	const woods = new THREE.InstancedMesh(pine, needles, 3 * faces.length);
	for (let i = 0; i < woods.count; i++) {
		const { X, Y, Z } = faces[Math.floor(i / 3)].corners[0];
		const [turn, size] = [2.2 * i, 1 + 0.3 * Math.sin(i * i)];
		woods.setMatrixAt(
			i,
			new THREE.Matrix4().makeScale(1, 1, size).setPosition(X + 2 + Math.cos(turn), Y + 2 + Math.sin(turn), Z),
		);
	}
	return woods;
}

/** The server's level, as a mesh and as a picture for the minimap. */
export class Terrain {
	/** @param {Level} level @param {import("dunlin/three").FogOfWar} fog */
	constructor({ Kinds, Floor }, fog) {
		const kinds = atob(Floor.Kinds);
		this.faces = Floor.Faces.map((face, i) => {
			const corners = face.map((index) => Floor.Vertices[index]);
			const kind = Kinds[kinds.charCodeAt(i) - 1] ?? (corners[0].Z > 0 ? "high" : "ground");
			return { corners, kind, colour: new THREE.Color(colours[kind]).offsetHSL(0, 0, (Math.sin(i * i) - 0.5) * 0.006) };
		});

		const edges = new Set(this.faces.flatMap(({ corners }) => corners.map((a, i) => JSON.stringify([a, corners[(i + 1) % 4]]))));
		const paint = (more = {}) => fog.shade(new THREE.MeshLambertMaterial({ vertexColors: true, ...more }));
		const solid = this.faces.filter(({ kind }) => kind !== "bridge");
		const deck = this.faces.filter(({ kind }) => kind === "bridge");
		this.mesh = new THREE.Group().add(
			new THREE.Mesh(sculpt(solid, edges), paint()),
			new THREE.Mesh(sculpt(deck, edges), paint({ transparent: true, opacity: 0.6 })), // those who pass under it show through
		);
		this.woods = plant(
			this.faces.filter(({ kind }) => kind === "rock"),
			fog,
		);
		const { max } = new THREE.Box3().setFromObject(this.mesh);
		this.bounds = { left: 0, bottom: 0, right: max.x, top: max.y };

		this.picture = Object.assign(document.createElement("canvas"), { width: max.x, height: max.y });
		const context = /** @type {CanvasRenderingContext2D} */ (this.picture.getContext("2d"));
		for (const { corners, colour } of this.faces) {
			context.fillStyle = colour.getStyle();
			context.fillRect(corners[0].X, corners[0].Y, corners[2].X - corners[0].X, corners[2].Y - corners[0].Y);
		}
	}

	/** @param {CanvasRenderingContext2D} context */
	paint(context) {
		context.drawImage(this.picture, 0, 0);
	}

	/** Returns about how high the lowest storey is at a place. @param {import("dunlin/page").Spot} place */
	heightAt({ x, y }) {
		const face = this.faces.find(({ corners: [low, , high] }) => x >= low.X && x <= high.X && y >= low.Y && y <= high.Y);
		return face ? (face.corners[0].Z + face.corners[2].Z) / 2 : 0;
	}
}
