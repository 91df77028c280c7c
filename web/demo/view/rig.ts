import { MathUtils, PerspectiveCamera, Vector3 } from "three";

const nearest = 35;
const farthest = 1500;

export interface Spot {
	x: number;
	y: number;
}

/** A camera that looks at a place on the sea, and more steeply the farther off it is. Screen positions are CSS pixels. */
export class Rig {
	readonly camera = new PerspectiveCamera(42);
	readonly focus: Spot = { x: 0, y: 0 };
	/** The direction in which it looks, anticlockwise from east. */
	bearing = Math.PI / 2;
	distance = 230;
	width = 1;
	height = 1;
	private wanted = this.distance;
	/** The point of the screen that stays put while zooming. */
	private anchor: Spot = { x: 0, y: 0 };
	private readonly scratch = new Vector3();

	constructor(readonly size: number) {
		this.camera.up.set(0, 0, 1);
	}

	moveTo(x: number, y: number): void {
		this.focus.x = MathUtils.clamp(x, 0, this.size);
		this.focus.y = MathUtils.clamp(y, 0, this.size);
		this.place();
	}

	/** Moves to the right and ahead, by shares of the distance. */
	pan(right: number, ahead: number): void {
		const [x, y] = [Math.cos(this.bearing) * this.distance, Math.sin(this.bearing) * this.distance];
		this.moveTo(this.focus.x + x * ahead + y * right, this.focus.y + y * ahead - x * right);
	}

	/** Moves so that a place on the sea is under a point of the screen. */
	hold(place: Spot, screen: Spot): void {
		const under = this.ground(screen);
		this.moveTo(this.focus.x + place.x - under.x, this.focus.y + place.y - under.y);
	}

	zoom(factor: number, anchor: Spot): void {
		this.wanted = MathUtils.clamp(this.wanted * factor, nearest, farthest);
		this.anchor = anchor;
	}

	update(seconds: number): void {
		const place = this.ground(this.anchor);
		const before = this.distance;
		this.distance = MathUtils.damp(before, this.wanted, 12, seconds);
		this.place();
		if (Math.abs(this.distance - before) > 1e-3) this.hold(place, this.anchor);
	}

	/** Returns a point of the screen as from −1 to 1, rightwards and upwards. */
	clip({ x, y }: Spot): Spot {
		return { x: (2 * x) / this.width - 1, y: 1 - (2 * y) / this.height };
	}

	/** Returns the place on the sea under a point of the screen. */
	ground(screen: Spot): Spot {
		const eye = this.camera.position;
		const { x, y } = this.clip(screen);
		const ray = this.scratch.set(x, y, 0.5);
		ray.unproject(this.camera).sub(eye).normalize();
		const reach = eye.z / Math.max(-ray.z, 0.05); // a point of the sky counts as far out at sea
		return { x: eye.x + ray.x * reach, y: eye.y + ray.y * reach };
	}

	/** Returns where a point is on the screen, with the pixels per metre there as z, until the next call. That is negative behind the camera. */
	project(x: number, y: number, z: number): Readonly<Vector3> {
		const p = this.scratch.set(x, y, z).applyMatrix4(this.camera.matrixWorldInverse);
		const scale = this.focalLength / -p.z;
		return p.set(this.width / 2 + p.x * scale, this.height / 2 - p.y * scale, scale);
	}

	/** Pixels per metre, one metre away. */
	get focalLength(): number {
		return (this.camera.projectionMatrix.elements[5] * this.height) / 2;
	}

	private place(): void {
		const { camera, focus, distance } = this;
		const pitch = MathUtils.lerp(0.36, 1.05, (Math.log(distance / nearest) / Math.log(farthest / nearest)) ** 2);
		const back = distance * Math.cos(pitch);
		camera.position.set(
			focus.x - back * Math.cos(this.bearing),
			focus.y - back * Math.sin(this.bearing),
			distance * Math.sin(pitch),
		);
		camera.lookAt(focus.x, focus.y, 0);
		camera.aspect = this.width / this.height;
		camera.near = distance / 20;
		camera.far = 2000 + 4 * distance;
		camera.updateProjectionMatrix();
		camera.updateMatrixWorld();
	}
}
