import { BufferGeometry, type Material, type Object3D, PointsMaterial } from "three";
import type { Description, Part } from "../represent/index.js";

/** One mesh of an instance. It faces +X, with +Z up. */
export interface Mesh3 extends Part {
	geometry: BufferGeometry;
	material: Material | Material[];
	/** Multiplies the material's colour by the entity's tint. See `Stage.tint`. */
	tinted?: boolean;
	/** The weights of the geometry's morph targets, for all instances alike. They may change at any time. Absent means zeros. */
	morphs?: number[];
	/** Is called with the InstancedMesh or Points that draws it, to set shadows, layers or a render order. */
	prepare?(object: Object3D): void;
}

/** What a band draws its instances with. */
export type Shape = Description<Mesh3>;

export interface InstanceOptions {
	/** How many of the entity's `data` a shader gets, in the attributes `instanceData` and `instanceData2`. A tint is three. */
	floats?: number;
}

export function floatsOf(meshes: readonly Mesh3[], { floats = 0 }: InstanceOptions): number {
	return meshes.some((m) => m.tinted) ? Math.max(floats, 3) : floats;
}

/** Draws each entity as one or more meshes, with one draw call a mesh for all entities. */
export function instances(meshes: Mesh3 | readonly Mesh3[], options: InstanceOptions = {}): Shape {
	const all = [meshes].flat();
	return { meshes: all, floats: floatsOf(all, options) };
}

/** Draws each entity as a point, which is the cheapest there is. A material with `vertexColors` shows its tint. */
export function points(
	material: Material = new PointsMaterial({ size: 2, sizeAttenuation: false }),
	options: InstanceOptions & Pick<Mesh3, "prepare"> = {},
): Shape {
	const mesh = { geometry: new BufferGeometry(), material, tinted: material.vertexColors, prepare: options.prepare };
	return { ...instances(mesh, options), points: true };
}
