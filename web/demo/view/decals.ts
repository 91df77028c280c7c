import { BufferAttribute, BufferGeometry, Mesh, MeshBasicMaterial } from "three";

const capacity = 600;

/** A triangle's corner: metres ahead and to port, the same for each m/s of speed, and how opaque it is. */
type Corner = [ahead: number, port: number, aheadBySpeed: number, portBySpeed: number, alpha: number];

const bow: Corner = [3, 0, 0, 0, 0.85];
const stern: Corner = [-2, 0, -0.55, 0, 0.2];
const wake: Corner[] = [bow, [-1.5, 1.1, -1, 0.2, 0], stern, bow, stern, [-1.5, -1.1, -1, -0.2, 0]];

const rim = (i: number): Corner => [3.8 * Math.cos((i * Math.PI) / 4), 2.9 * Math.sin((i * Math.PI) / 4), 0, 0, 0.6];
const halo = Array.from({ length: 8 }, (_, i): Corner[] => [[0, 0, 0, 0, 0], rim(i), rim(i + 1)]).flat();

/** Copies of one shape that lie on the water, under ships. In each frame, call `reset`, and then `lay` for each. */
export class Decals extends Mesh<BufferGeometry, MeshBasicMaterial> {
	static readonly wakes = () => new Decals(wake, "#ffffff");
	static readonly halos = () => new Decals(halo, "#c4ffd9");

	private readonly places: BufferAttribute;
	private used = 0;

	private constructor(
		private readonly corners: Corner[],
		color: string,
	) {
		super(new BufferGeometry(), new MeshBasicMaterial({ color, vertexColors: true, transparent: true, depthWrite: false }));
		const tints = new Float32Array(4 * corners.length * capacity).map((_, i) =>
			i % 4 < 3 ? 1 : corners[(i >> 2) % corners.length][4],
		);
		this.places = new BufferAttribute(new Float32Array(3 * corners.length * capacity), 3);
		this.geometry.setAttribute("position", this.places).setAttribute("color", new BufferAttribute(tints, 4));
		this.frustumCulled = false;
		this.renderOrder = -1;
	}

	reset(): void {
		this.used = 0;
		this.geometry.setDrawRange(0, 0);
		this.places.needsUpdate = true;
	}

	lay(x: number, y: number, heading: number, speed: number): void {
		if (this.used === this.places.count) return;
		const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
		for (const corner of this.corners) {
			const ahead = corner[0] + corner[2] * speed;
			const port = corner[1] + corner[3] * speed;
			this.places.setXYZ(this.used++, x + ahead * cos - port * sin, y + ahead * sin + port * cos, 0.1);
		}
		this.geometry.setDrawRange(0, this.used);
	}
}
