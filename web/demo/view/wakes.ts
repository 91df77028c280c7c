import { BufferAttribute, BufferGeometry, Mesh, MeshBasicMaterial } from "three";

const capacity = 600;
/** The corners of a wake's two arms: metres ahead, metres astern for each m/s, and to port likewise. */
const corners = [
	[3.8, 0, 0, 0],
	[-2, 1, 1.4, 0.22],
	[-3, 0.55, 0, 0],
	[3.8, 0, 0, 0],
	[-3, 0.55, 0, 0],
	[-2, 1, -1.4, -0.22],
];

/** The foam behind the ships. In each frame, call `reset`, and then `trail` for each. */
export class Wakes extends Mesh<BufferGeometry, MeshBasicMaterial> {
	private readonly places = new BufferAttribute(new Float32Array(3 * corners.length * capacity), 3);
	private used = 0;

	constructor() {
		super(new BufferGeometry(), new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }));
		const colours = new Float32Array(4 * this.places.count).map((_, i) =>
			i % 4 < 3 ? 1 : [0.8, 0, 0.15, 0.8, 0.15, 0][(i >> 2) % 6],
		);
		this.geometry.setAttribute("position", this.places).setAttribute("color", new BufferAttribute(colours, 4));
		this.frustumCulled = false;
		this.renderOrder = -1;
	}

	reset(): void {
		this.used = 0;
		this.geometry.setDrawRange(0, 0);
		this.places.needsUpdate = true;
	}

	trail(x: number, y: number, heading: number, speed: number): void {
		if (this.used === this.places.count) return;
		const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
		for (const [ahead, astern, port, spread] of corners) {
			const [u, v] = [ahead - astern * speed, port + spread * speed];
			this.places.setXYZ(this.used++, x + u * cos - v * sin, y + u * sin + v * cos, 0.1);
		}
		this.geometry.setDrawRange(0, this.used);
	}
}
