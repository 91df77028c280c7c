/** One mesh of a description, with whatever else the renderer needs. It is drawn while min ≤ significance < max. */
export interface Part {
	min?: number;
	max?: number;
}

/** What to draw for an instance. It is known by its identity, and must not change once it is in use. */
export interface Description<M extends Part = Part> {
	meshes: readonly M[];
	/** Instances are positions alone, not matrices. */
	points?: boolean;
	/** Instances are four numbers, for a picture from above: X, Y, the heading, and the scale along X. */
	flat?: boolean;
	/** Instances also carry the last frame's transform, as for motion blur. */
	previous?: boolean;
	/** Instances carry their clip, phase and speed. */
	skinned?: boolean;
	/** The length in seconds of each clip that repeats, by clip number. The phase of any other goes on growing. */
	loops?: readonly number[];
	/** How many of the entity's eight `data` an instance carries. */
	floats?: number;
}

export const dataFloats = 8;
export const skinFloats = 3;

/** The instances that draw the same meshes. Its arrays hold `count` instances, and are replaced as that grows. */
export class Batch<M extends Part = Part> {
	count = 0;
	/** How many instances, at the front, are just as in the last frame. */
	unchanged = 0;
	/** The entity of each instance. The order changes from frame to frame. */
	ids = new Uint32Array();
	/** For each instance, relative to the origin: a 4 × 4 matrix, column by column, a point, or a flat pose. */
	current = new Float32Array();
	/** The same for the last frame, if the description asks for it. For a first appearance it equals `current`. */
	previous = new Float32Array();
	/** `stride` floats for each instance: if skinned its clip, phase and speed, and then those of the entity's `data`. */
	data = new Float32Array();
	readonly stride: number;
	/** The floats that an instance has in `current`. */
	readonly size: number;
	/** @internal The matrices' floats in pairs, which halves the work of copying them. */
	currentPairs = new Float64Array();
	/** @internal */
	previousPairs = new Float64Array();
	/** @internal How many of the first instances are stationary. */
	stationary = 0;
	/** @internal Copies of the description's, since descriptions come in too many shapes for a fast loop. */
	readonly trails: boolean;
	/** @internal */
	readonly loops: Float64Array | undefined;

	/** @internal */
	constructor(
		readonly description: Description<M>,
		readonly meshes: readonly M[],
	) {
		this.stride = (description.skinned ? skinFloats : 0) + (description.floats ?? 0);
		this.size = description.points ? 3 : description.flat ? 4 : 16;
		this.trails = !!description.previous;
		this.loops = description.skinned ? Float64Array.from(description.loops ?? []) : undefined;
	}

	/** @internal Leaves room to spare, so that a count that wavers soon stops allocating. */
	grow(): void {
		const room = 64 + this.count + (this.count >> 1);
		this.ids = filled(new Uint32Array(room), this.ids);
		this.current = filled(new Float32Array(room * this.size), this.current);
		this.previous = filled(new Float32Array(this.trails ? room * this.size : 0), this.previous);
		this.data = filled(new Float32Array(room * this.stride), this.data);
		if (this.size !== 16) return;
		this.currentPairs = new Float64Array(this.current.buffer);
		this.previousPairs = new Float64Array(this.previous.buffer);
	}
}

function filled<A extends Uint32Array | Float32Array>(array: A, from: A): A {
	array.set(from);
	return array;
}

/** A description, cut at the ends of its meshes' ranges so that an instance is in just one batch. */
export interface Spans<M extends Part = Part> {
	/** Its place in `Catalogue.all`, from 1. */
	handle: number;
	from: Float64Array;
	/** There is none where no mesh is drawn. */
	batches: (Batch<M> | undefined)[];
}

/** Holds the descriptions that have been used, and their batches. */
export class Catalogue<M extends Part = Part> {
	readonly batches: Batch<M>[] = [];
	readonly all: (Spans<M> | undefined)[] = [undefined];
	/** Whether any batch needs the last frame's transforms. */
	trails = false;
	private readonly known = new Map<Description<M>, Spans<M>>();

	spansOf(d: Description<M>): Spans<M> {
		let spans = this.known.get(d);
		if (spans) return spans;
		check(d);
		const cuts = new Set([0, ...d.meshes.flatMap((m) => [m.min ?? 0, m.max ?? 0])]);
		const from = Float64Array.from(cuts)
			.filter((cut) => cut < 3)
			.sort();
		const batches = Array.from(from, (cut) => {
			const meshes = d.meshes.filter((m) => (m.min ?? 0) <= cut && cut < (m.max ?? 3));
			return meshes.length > 0 ? new Batch(d, meshes) : undefined;
		});
		spans = { handle: this.all.length, from, batches };
		this.all.push(spans);
		this.known.set(d, spans);
		this.batches.push(...batches.filter((b) => b !== undefined));
		this.trails ||= !!d.previous;
		return spans;
	}
}

/** Throws a RangeError unless something holds. */
export function need(holds: unknown, text: string): void {
	if (!holds) throw new RangeError(text);
}

function check({ meshes, floats = 0, loops = [], skinned, flat, points, previous }: Description): void {
	need(meshes?.length > 0, "a description needs at least one of meshes");
	need(Number.isInteger(floats) && floats >= 0 && floats <= dataFloats, `floats is ${floats}, but must be from 0 to 8`);
	need(!flat || !(points || previous), "a flat description takes neither points nor previous");
	need(skinned || loops.length === 0, "a description with loops must be skinned");
	for (const length of loops) need(length >= 0 && length < Infinity, `a loop is ${length}, but must be finite and not negative`);
	for (const { min = 0, max = 3 } of meshes) {
		need(min >= 0 && min < 3 && min < max, `a mesh has min ${min} and max ${max}, but significance runs from 0 to 3`);
	}
}
