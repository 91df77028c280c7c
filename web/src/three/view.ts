import { Box3, type Camera, Matrix4, type Object3D, Ray, Vector3, WebGPUCoordinateSystem } from "three";
import type { Camera as NetworkCamera } from "../index.js";
import type { Viewer } from "../represent/index.js";

export interface ViewOptions {
	/** How far from the camera the view may reach, along X and Y. Absent leaves that to the camera's far plane. */
	reach?: number;
	/** How much to add on each side, so that entities arrive before they are seen. Absent means 0. */
	margin?: number;
	/** The heights between which there are entities. Absent means 0 for `bottom`, and `bottom` for `top`. */
	bottom?: number;
	top?: number;
	/** Units per pixel, for a view that gets coarser as it zooms out. Absent leaves the bands to distance. */
	resolution?: number;
}

/** A point on the screen, from −1 to 1 left to right and bottom to top, as three's Raycaster takes it. */
export interface ScreenPoint {
	x: number;
	y: number;
}

const corners = Array.from({ length: 8 }, () => new Vector3());
const bounds = new Box3();
const scratch = new Vector3();
const ray = new Ray();

/** A camera as it is in a stage's own coordinates, which are the game's. So a stage may be turned or scaled. */
export class Lens {
	readonly toClip = new Matrix4();
	readonly viewer = {
		position: new Vector3(),
		forward: new Vector3(),
		up: new Vector3(),
		fov: 0,
		height: 0,
		aspect: 1,
	} satisfies Viewer;
	/** The depths of the near and the far plane in clip space. */
	private near = -1;
	private far = 1;
	private readonly pose = new Matrix4();
	private readonly fromClip = new Matrix4();

	set(camera: Camera, stage: Object3D): this {
		const { pose, viewer } = this;
		const least = camera.reversedDepth || camera.coordinateSystem === WebGPUCoordinateSystem ? 0 : -1;
		this.near = camera.reversedDepth ? 1 : least;
		this.far = camera.reversedDepth ? least : 1;
		camera.updateWorldMatrix(true, false);
		stage.updateWorldMatrix(true, false);
		pose.copy(stage.matrixWorld).invert().multiply(camera.matrixWorld);
		this.fromClip.multiplyMatrices(pose, camera.projectionMatrixInverse);
		this.toClip.copy(pose).invert().premultiply(camera.projectionMatrix);
		viewer.position.setFromMatrixPosition(pose);
		viewer.forward.setFromMatrixColumn(pose, 2).negate();
		viewer.up.setFromMatrixColumn(pose, 1);

		// The projection holds zoom and offsets too. An off-centre picture is widened until it is centred.
		const p = camera.projectionMatrix.elements;
		const flat = p[11] === 0;
		const halfWidth = (1 + Math.abs(p[flat ? 12 : 8])) / Math.abs(p[0]);
		const halfHeight = (1 + Math.abs(p[flat ? 13 : 9])) / Math.abs(p[5]);
		viewer.fov = flat ? 0 : 2 * Math.atan(halfHeight);
		viewer.height = flat ? 2 * halfHeight * viewer.up.length() : 0;
		viewer.aspect = halfWidth / halfHeight;
		return this;
	}

	/** Reports whether a depth in clip space is between the two planes. */
	holdsDepth(z: number): boolean {
		return (z - this.near) * (z - this.far) <= 0;
	}

	/** Returns the ray through a point of the screen. It is valid until the next call. */
	ray({ x, y }: ScreenPoint): Ray {
		ray.origin.set(x, y, this.near).applyMatrix4(this.fromClip);
		return ray.lookAt(scratch.set(x, y, 0.5).applyMatrix4(this.fromClip));
	}

	/** Returns the rectangle round all that the camera sees between two heights, or the spot below it if that is nothing. */
	footprint({ reach = Infinity, margin = 0, bottom = 0, top = bottom, resolution = 0 }: ViewOptions): NetworkCamera {
		for (let i = 0; i < 8; i++) {
			corners[i].set(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? this.far : this.near).applyMatrix4(this.fromClip);
		}
		// The corners of a frustum that is cut between two heights all lie on its twelve edges.
		bounds.makeEmpty();
		for (let i = 0; i < 8; i++) {
			for (let bit = 1; bit < 8; bit *= 2) {
				const a = corners[i];
				const b = corners[i ^ bit];
				const z = Math.min(Math.max(a.z, bottom), top);
				const share = z === a.z ? 0 : (z - a.z) / (b.z - a.z);
				if (share >= 0 && share <= 1) bounds.expandByPoint(scratch.lerpVectors(a, b, share));
			}
		}
		const eye = this.viewer.position;
		if (bounds.isEmpty()) bounds.expandByPoint(eye);
		const { min, max } = bounds;
		min.sub(eye).clampScalar(-reach, reach);
		max.sub(eye).clampScalar(-reach, reach);
		return {
			x: eye.x + (min.x + max.x) / 2,
			y: eye.y + (min.y + max.y) / 2,
			halfWidth: (max.x - min.x) / 2 + margin,
			halfHeight: (max.y - min.y) / 2 + margin,
			resolution,
		};
	}
}
