import type { MapCamera } from "dunlin/three";
import { BufferGeometry, Color, DoubleSide, InterleavedBuffer, InterleavedBufferAttribute, Mesh, ShaderMaterial } from "three";

const maxCorners = 3 * 16_000;
const stride = 7;

const vertexShader = `
	attribute vec4 ink;
	varying vec4 colour;
	void main() { colour = ink; gl_Position = vec4(position, 1.0); }`;
const fragmentShader = "varying vec4 colour; void main() { gl_FragColor = colour; }";

/**
 * Draws flat shapes over the scene, in CSS pixels. Begin each frame with `reset`.
 * A 2D canvas on top would be simpler, but laying it over the scene takes a quarter of a frame in software.
 */
export class Pen extends Mesh<BufferGeometry, ShaderMaterial> {
	private readonly buffer = new InterleavedBuffer(new Float32Array(maxCorners * stride), stride);
	private readonly colour = new Color();
	private alpha = 1;
	private used = 0;

	constructor(private readonly rig: MapCamera) {
		const material = new ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthTest: false, side: DoubleSide });
		super(new BufferGeometry(), material);
		material.forceSinglePass = true;
		this.geometry.setAttribute("position", new InterleavedBufferAttribute(this.buffer, 3, 0));
		this.geometry.setAttribute("ink", new InterleavedBufferAttribute(this.buffer, 4, 3));
		this.frustumCulled = false;
		this.renderOrder = 1;
	}

	reset(): void {
		this.used = 0;
	}

	/** Has what was drawn since `reset` shown. */
	commit(): void {
		this.geometry.setDrawRange(0, this.used);
		this.buffer.clearUpdateRanges();
		this.buffer.addUpdateRange(0, this.used * stride);
		this.buffer.needsUpdate = true;
	}

	ink(colour: number, alpha = 1): this {
		this.colour.setHex(colour);
		this.alpha = alpha;
		return this;
	}

	line(x0: number, y0: number, x1: number, y1: number, width = 1.5): void {
		const half = width / 2 / (Math.hypot(x1 - x0, y1 - y0) || 1);
		const [dx, dy] = [(y0 - y1) * half, (x1 - x0) * half];
		this.triangle(x0 + dx, y0 + dy, x0 - dx, y0 - dy, x1 - dx, y1 - dy);
		this.triangle(x0 + dx, y0 + dy, x1 - dx, y1 - dy, x1 + dx, y1 + dy);
	}

	/** Outlines a rectangle. */
	frame(x0: number, y0: number, x1: number, y1: number): void {
		this.line(x0, y0, x1, y0);
		this.line(x1, y0, x1, y1);
		this.line(x1, y1, x0, y1);
		this.line(x0, y1, x0, y0);
	}

	private triangle(x0: number, y0: number, x1: number, y1: number, x2: number, y2: number): void {
		if (this.used === maxCorners) return;
		this.corner(x0, y0);
		this.corner(x1, y1);
		this.corner(x2, y2);
	}

	private corner(x: number, y: number): void {
		const { array } = this.buffer;
		const at = stride * this.used++;
		array[at] = (2 * x) / this.rig.width - 1;
		array[at + 1] = 1 - (2 * y) / this.rig.height;
		this.colour.toArray(array, at + 3);
		array[at + 6] = this.alpha;
	}
}
