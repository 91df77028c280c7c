import { MathUtils, type Object3D, PerspectiveCamera, Raycaster, Vector2, Vector3 } from "three";
import type { Bounds, Movable, Spot } from "../page/index.js";
import type { ScreenPoint } from "./view.js";

export interface MapCameraOptions {
	/** The ground that it may look at. */
	bounds: Bounds;
	/** How far it is from its focus at first, at least and at most. */
	distance: number;
	nearest: number;
	farthest: number;
	/** How steeply it looks down when it is nearest and when it is farthest, in radians. Absent means 0.8 and 1.2. */
	pitch?: [number, number];
}

/**
 * The camera of a strategy game, for a scene with Z up. It looks at a place on the ground, and more steeply the farther off
 * it is. Points of the screen are CSS pixels from the top left corner of its canvas. Give it to `Gestures` and to a `Minimap`.
 */
export class MapCamera implements Movable {
	readonly camera = new PerspectiveCamera(42);
	readonly focus: Spot = { x: 0, y: 0 };
	/** The direction in which it looks, anticlockwise from +X. */
	bearing = Math.PI / 2;
	distance: number;
	width = 1;
	height = 1;
	private readonly scratch = new Vector3();
	private readonly raycaster = new Raycaster();

	constructor(
		private readonly canvas: Element,
		readonly options: MapCameraOptions,
	) {
		this.distance = options.distance;
		this.camera.up.set(0, 0, 1);
		this.update();
	}

	/** Takes in the size of the canvas, and any change to the fields. Call it in each frame. */
	update(): void {
		this.width = Math.max(this.canvas.clientWidth, 1);
		this.height = Math.max(this.canvas.clientHeight, 1);
		this.moveTo(this.focus.x, this.focus.y);
	}

	moveTo(x: number, y: number): void {
		const { camera, focus, distance } = this;
		const { bounds, nearest, farthest, pitch: [low, high] = [0.8, 1.2] } = this.options;
		focus.x = MathUtils.clamp(x, bounds.left, bounds.right);
		focus.y = MathUtils.clamp(y, bounds.bottom, bounds.top);
		const pitch = MathUtils.lerp(low, high, (Math.log(distance / nearest) / Math.log(farthest / nearest) || 0) ** 2);
		const back = distance * Math.cos(pitch);
		camera.position.set(
			focus.x - back * Math.cos(this.bearing),
			focus.y - back * Math.sin(this.bearing),
			distance * Math.sin(pitch),
		);
		camera.lookAt(focus.x, focus.y, 0);
		camera.aspect = this.width / this.height;
		camera.near = distance / 20;
		camera.far = 1.5 * Math.max(bounds.right - bounds.left, bounds.top - bounds.bottom) + 4 * distance;
		camera.updateProjectionMatrix();
		camera.updateMatrixWorld();
	}

	pan(from: Spot, to: Spot): void {
		this.hold(this.toWorld(from), to);
	}

	zoom(factor: number, at: Spot): void {
		const place = this.toWorld(at);
		this.distance = MathUtils.clamp(this.distance / factor, this.options.nearest, this.options.farthest);
		this.moveTo(this.focus.x, this.focus.y);
		this.hold(place, at);
	}

	turn(radians: number): void {
		this.bearing += radians;
		this.moveTo(this.focus.x, this.focus.y);
	}

	/** Returns a point of the screen as the picking methods of a `Stage` take it. */
	clip({ x, y }: Spot): ScreenPoint {
		return { x: (2 * x) / this.width - 1, y: 1 - (2 * y) / this.height };
	}

	/** Returns the place under a point of the screen: on the terrain if that is given and hit, and otherwise at height 0. */
	toWorld(screen: Spot, terrain?: Object3D): Vector3 {
		const { x, y } = this.clip(screen);
		this.raycaster.setFromCamera(new Vector2(x, y), this.camera);
		const hit = terrain && this.raycaster.intersectObject(terrain)[0];
		if (hit) return hit.point;
		const { ray } = this.raycaster;
		return ray.at(ray.origin.z / Math.max(-ray.direction.z, 0.05), new Vector3()).setZ(0); // the sky counts as far off
	}

	/** Returns where a point is on the screen, until the next call. Its z is the pixels in a unit there, negative behind the camera. */
	toScreen(x: number, y: number, z: number): Readonly<Vector3> {
		const p = this.scratch.set(x, y, z).applyMatrix4(this.camera.matrixWorldInverse);
		const scale = this.focalLength / -p.z;
		return p.set(this.width / 2 + p.x * scale, this.height / 2 - p.y * scale, scale);
	}

	/** The pixels in a unit, one unit away. */
	get focalLength(): number {
		return (this.camera.projectionMatrix.elements[5] * this.height) / 2;
	}

	/** Moves so that a place is under a point of the screen. */
	private hold(place: Spot, screen: Spot): void {
		const under = this.toWorld(screen);
		this.moveTo(this.focus.x + place.x - under.x, this.focus.y + place.y - under.y);
	}
}
