import {
	BufferAttribute,
	type BufferGeometry,
	DynamicDrawUsage,
	InstancedBufferAttribute,
	InstancedInterleavedBuffer,
	InstancedMesh,
	InterleavedBuffer,
	InterleavedBufferAttribute,
	type Object3D,
	Points,
} from "three";
import type { Batch } from "../represent/index.js";
import type { Mesh3 } from "./shapes.js";

/** Draws a batch. Its attributes are the batch's own arrays, so nothing is copied on the way to the GPU. */
export class Drawing {
	private objects: (InstancedMesh | Points)[] = [];
	private transforms: BufferAttribute | undefined;
	private data: InterleavedBuffer | undefined;

	constructor(
		private readonly batch: Batch<Mesh3>,
		private readonly parent: Object3D,
	) {}

	update(): void {
		const { batch } = this;
		const { count, unchanged } = batch;
		if (count > 0 && this.transforms?.array !== batch.current) this.build();
		for (const object of this.objects) {
			object.visible = count > 0;
			if (object instanceof InstancedMesh) object.count = count;
			else object.geometry.setDrawRange(0, count);
		}
		if (count === unchanged) return;
		if (this.transforms) upload(this.transforms, unchanged * batch.size, count * batch.size);
		if (this.data) upload(this.data, unchanged * batch.stride, count * batch.stride);
	}

	dispose(): void {
		for (const object of this.objects.splice(0)) {
			object.removeFromParent().geometry.dispose();
			if (!(object instanceof InstancedMesh)) continue;
			object.instanceColor = null; // it has no dispose of its own, and its buffer has gone with the geometry
			object.dispose();
		}
	}

	/** A buffer on the GPU cannot grow, so a batch that has grown gets new objects. */
	private build(): void {
		const { current, data, stride, size, meshes, description } = this.batch;
		this.dispose();
		const transforms = new (description.points ? BufferAttribute : InstancedBufferAttribute)(current, size);
		const Data = description.points ? InterleavedBuffer : InstancedInterleavedBuffer;
		this.transforms = transforms.setUsage(DynamicDrawUsage);
		this.data = stride > 0 ? new Data(data, stride).setUsage(DynamicDrawUsage) : undefined;
		this.objects = meshes.map((mesh) => {
			// A copy, since the user's geometry may be drawn elsewhere, without these attributes.
			const geometry = mesh.geometry.clone();
			const tint = this.addData(geometry, mesh);
			let object: InstancedMesh | Points;
			if (transforms instanceof InstancedBufferAttribute) {
				object = new InstancedMesh(geometry, mesh.material, 0);
				object.instanceMatrix = transforms;
				// Unlike other objects, it gives itself no weights, and the renderer fails without them.
				object.morphTargetInfluences = mesh.morphs ?? Object.values(geometry.morphAttributes)[0]?.map(() => 0);
				// The renderer takes an interleaved attribute here as anywhere; only its types do not.
				if (tint) object.instanceColor = tint as unknown as InstancedBufferAttribute;
			} else {
				object = new Points(geometry.setAttribute("position", transforms), mesh.material);
				if (tint) geometry.setAttribute("color", tint);
			}
			// Bounds would have to be worked out for each frame. The bands cull, and the stage picks.
			object.frustumCulled = false;
			object.raycast = () => {};
			mesh.prepare?.(object);
			this.parent.add(object);
			return object;
		});
	}

	/** Gives a geometry the attributes of the batch's data, and returns that of the tint, if it has one. */
	private addData(geometry: BufferGeometry, mesh: Mesh3): InterleavedBufferAttribute | undefined {
		const { data } = this;
		if (!data) return undefined;
		const { floats = 0, skinned } = this.batch.description;
		const first = data.stride - floats;
		const add = (name: string, size: number, offset: number) =>
			size > 0 && geometry.setAttribute(name, new InterleavedBufferAttribute(data, size, offset));
		add("instanceSkin", skinned ? 3 : 0, 0);
		add("instanceData", Math.min(floats, 4), first);
		add("instanceData2", floats - 4, first + 4);
		return mesh.tinted && floats >= 3 ? new InterleavedBufferAttribute(data, 3, first) : undefined;
	}
}

/** Has a range uploaded, together with any of an earlier frame that was never drawn. */
function upload(buffer: BufferAttribute | InterleavedBuffer, from: number, to: number): void {
	const waiting = buffer.updateRanges[0];
	if (waiting) {
		waiting.start = Math.min(waiting.start, from);
		waiting.count = to - waiting.start;
	} else {
		buffer.addUpdateRange(from, to - from);
	}
	buffer.needsUpdate = true;
}
