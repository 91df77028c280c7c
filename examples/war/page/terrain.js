import * as THREE from "three";

/** @typedef {{ X: number, Y: number, Z: number }} Corner */
/** @typedef {{ Kinds: string[], Floor: { Vertices: Corner[], Faces: number[][], Kinds: string } }} Level */

/** @type {Record<string, string>} */
const colours = {
	ground: "#6f9350",
	high: "#93ac62",
	road: "#b9b09a",
	mud: "#66513a",
	ramp: "#b3a46c",
	rock: "#85868a",
	bridge: "#a9743f",
};
const cliff = new THREE.Color("#8a7358");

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

		const [places, shades] = /** @type {number[][]} */ ([[], []]);
		/** @param {Corner[]} corners @param {THREE.Color} colour */
		const addQuad = (corners, colour) => {
			for (const { X, Y, Z } of [0, 1, 2, 0, 2, 3].map((i) => corners[i])) {
				places.push(X, Y, Z);
				shades.push(colour.r, colour.g, colour.b);
			}
		};
		for (const { corners, kind, colour } of this.faces) {
			addQuad(corners, colour);
			// What is raised has sides, which reach the ground unless it is the bridge.
			corners.forEach((a, i) => {
				const b = corners[(i + 1) % 4];
				const Z = kind === "bridge" ? a.Z - 0.7 : 0;
				if (a.Z + b.Z > 0) addQuad([a, { ...a, Z }, { ...b, Z }, b], kind === "high" || kind === "ramp" ? cliff : colour);
			});
		}
		const geometry = new THREE.BufferGeometry()
			.setAttribute("position", new THREE.Float32BufferAttribute(places, 3))
			.setAttribute("color", new THREE.Float32BufferAttribute(shades, 3));
		geometry.computeVertexNormals();
		this.mesh = new THREE.Mesh(geometry, fog.shade(new THREE.MeshLambertMaterial({ vertexColors: true })));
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
