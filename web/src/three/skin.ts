import {
	type AnimationClip,
	DataTexture,
	FloatType,
	type Material,
	Matrix4,
	Mesh,
	MeshDepthMaterial,
	MeshDistanceMaterial,
	type Object3D,
	RGBAFormat,
	SkinnedMesh,
	Vector3,
} from "three";
import { Poser } from "./actors.js";
import { floatsOf, type InstanceOptions, type Mesh3, type Shape } from "./shapes.js";

export interface SkinOptions extends InstanceOptions, Pick<Mesh3, "prepare"> {
	/** How many poses a second are baked. Those between are blended. Absent means 20. */
	fps?: number;
	/** The numbers of the clips that end on their last pose. The others repeat. */
	once?: readonly number[];
	/** Whether to tint all meshes, or which. */
	tinted?: boolean | ((mesh: Mesh) => boolean);
}

/** The side of a texture that every WebGL 2 device takes. */
const side = 2048;

/**
 * Draws each entity as an instance of a model that plays the clip which its motion.Animation names. The clips are baked
 * into a texture, here and now, so they may move bones, morph targets or whole parts. The materials are copied, and must
 * be three's own, or have its chunks `begin_vertex` and `beginnormal_vertex`.
 */
export function skinned(model: Object3D, clips: readonly AnimationClip[], options: SkinOptions = {}): Shape {
	const { fps = 20, once = [], tinted = false } = options;
	if (clips.length === 0 || !(fps > 0)) throw new RangeError("skinned needs at least one clip, and a positive fps");
	const meshes: Mesh3[] = [];
	model.traverseVisible((mesh) => {
		if (!(mesh instanceof Mesh)) return;
		const poses = bake(model, mesh, clips, fps);
		const animate = <T extends Material>(material: T) => animating(material, poses, mesh.geometry.attributes.position.count);
		const geometry = mesh.geometry.clone().deleteAttribute("skinIndex").deleteAttribute("skinWeight");
		geometry.morphAttributes = {};
		const depth = animate(new MeshDepthMaterial());
		const distance = animate(new MeshDistanceMaterial());
		meshes.push({
			geometry,
			material: Array.isArray(mesh.material) ? mesh.material.map(animate) : animate(mesh.material),
			tinted: typeof tinted === "function" ? tinted(mesh) : tinted,
			prepare(object) {
				const { castShadow, receiveShadow } = mesh;
				Object.assign(object, { castShadow, receiveShadow, customDepthMaterial: depth, customDistanceMaterial: distance });
				options.prepare?.(object);
			},
		});
	});
	if (meshes.length === 0) throw new RangeError("skinned needs a model with a visible mesh");
	const loops = clips.map((clip, i) => (once.includes(i) ? 0 : clip.duration));
	return { meshes, skinned: true, loops, floats: floatsOf(meshes, options) };
}

/**
 * Returns a texture with one texel for each clip: where its poses start, their number less one, its length, and the
 * number of clips. Then come the poses, each a position and a normal for every vertex.
 */
function bake(model: Object3D, mesh: Mesh, clips: readonly AnimationClip[], fps: number): DataTexture {
	const vertices = mesh.geometry.attributes.position.count;
	const steps = clips.map((clip) => Math.max(1, Math.ceil(clip.duration * fps)));
	const texels = steps.reduce((sum, n) => sum + 1 + (n + 1) * 2 * vertices, 0);
	if (texels > side * side) {
		throw new RangeError(
			`the mesh ${JSON.stringify(mesh.name)} needs ${texels} texels, above the limit of ${side * side}: use fewer vertices, clips or fps`,
		);
	}
	const height = Math.ceil(texels / side);
	const data = new Float32Array(4 * side * height);
	const poser = new Poser(model);
	let next = clips.length;
	clips.forEach((clip, i) => {
		data.set([next, steps[i], clip.duration, clips.length], 4 * i);
		for (let step = 0; step <= steps[i]; step++, next += 2 * vertices) {
			poser.pose(clip, (clip.duration * step) / steps[i]);
			model.updateMatrixWorld(true);
			writePose(mesh, new Matrix4().copy(model.matrixWorld).invert().multiply(mesh.matrixWorld), data.subarray(4 * next));
		}
	});
	poser.stop();
	model.updateMatrixWorld(true);
	const texture = new DataTexture(data, side, height, RGBAFormat, FloatType);
	texture.needsUpdate = true;
	return texture;
}

function writePose(mesh: Mesh, toModel: Matrix4, to: Float32Array): void {
	const { position, normal } = mesh.geometry.attributes;
	const normals = toModel.clone().invert().transpose();
	const [v, foot] = [new Vector3(), new Vector3()];
	for (let i = 0; i < position.count; i++) {
		mesh
			.getVertexPosition(i, v)
			.applyMatrix4(toModel)
			.toArray(to, 8 * i);
		if (!normal) continue;
		v.fromBufferAttribute(normal, i);
		// Bones move points, so a direction is the difference of two.
		if (mesh instanceof SkinnedMesh) mesh.applyBoneTransform(i, v).sub(mesh.applyBoneTransform(i, foot.set(0, 0, 0)));
		v.transformDirection(normals).toArray(to, 8 * i + 4);
	}
}

const declarations = `
uniform highp sampler2D dunlinPoses;
uniform int dunlinVertices;
attribute vec3 instanceSkin;
vec4 dunlinTexel(int i) { return texelFetch(dunlinPoses, ivec2(i % ${side}, i / ${side}), 0); }
vec3 dunlinPosed(int part) {
	vec4 clip = dunlinTexel(instanceSkin.x < dunlinTexel(0).w ? int(instanceSkin.x) : 0);
	float steps = min(instanceSkin.y / max(clip.z, 1e-6), 1.0) * clip.y;
	float before = min(floor(steps), clip.y - 1.0);
	int at = int(clip.x) + 2 * (int(before) * dunlinVertices + gl_VertexID) + part;
	return mix(dunlinTexel(at).xyz, dunlinTexel(at + 2 * dunlinVertices).xyz, steps - before);
}
`;

/** Returns a copy of a material that takes its vertices from baked poses. */
function animating<T extends Material>(original: T, poses: DataTexture, vertices: number): T {
	const material = original.clone();
	material.customProgramCacheKey = () => `dunlin skin ${original.customProgramCacheKey()}`;
	material.onBeforeCompile = (shader, renderer) => {
		original.onBeforeCompile(shader, renderer);
		shader.uniforms.dunlinPoses = { value: poses };
		shader.uniforms.dunlinVertices = { value: vertices };
		shader.vertexShader =
			declarations +
			shader.vertexShader
				.replace("#include <beginnormal_vertex>", "$&\nobjectNormal = dunlinPosed(1);")
				.replace("#include <begin_vertex>", "$&\ntransformed = dunlinPosed(0);");
	};
	material.addEventListener("dispose", () => poses.dispose());
	return material;
}
