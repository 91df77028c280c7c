import { Vector3 } from "three";
import type { Client } from "../index.js";
import type { Representation, Source } from "../represent/index.js";
import type { Lens, ScreenPoint } from "./view.js";

/** What picking reads. */
export interface Pickable {
	readonly client: Source & Pick<Client, "gone">;
	readonly representation: Pick<Representation, "shown" | "radiusOf">;
}

export interface PickOptions {
	/** Which rows may be picked. Absent means all that are shown, but for those that only linger. */
	filter?(row: number): boolean;
	/** How far a point may miss, if it hits nothing, in halves of the picture's height. Absent means 0.02. */
	slack?: number;
}

const at = new Vector3();

/** Calls f for each entity that may be picked, with its position in `at`. */
function each({ client, representation }: Pickable, { filter }: PickOptions, f: (row: number) => void): void {
	const { shown } = representation;
	for (let row = 0; row < client.count; row++) {
		if (!shown[row] || client.gone[row] !== Infinity || (filter && !filter(row))) continue;
		at.fromArray(client.positions, 3 * row);
		f(row);
	}
}

/** Returns the id of the first entity whose sphere is under a point, or else of the nearest on screen within the slack, or 0. */
export function pickPoint(from: Pickable, lens: Lens, point: ScreenPoint, options: PickOptions): number {
	const { ids, scales } = from.client;
	const ray = lens.ray(point);
	const hit = { id: 0, depth: Infinity };
	const miss = { id: 0, gap: options.slack ?? 0.02 };
	each(from, options, (row) => {
		const scale = Math.max(Math.abs(scales[3 * row]), Math.abs(scales[3 * row + 1]), Math.abs(scales[3 * row + 2]));
		const inside = (from.representation.radiusOf(row) * scale) ** 2 - ray.distanceSqToPoint(at);
		const depth = inside > 0 ? at.dot(ray.direction) - Math.sqrt(inside) : Infinity;
		if (!lens.holdsDepth(at.applyMatrix4(lens.toClip).z)) return;
		if (depth < hit.depth) Object.assign(hit, { id: ids[row], depth });
		const gap = Math.hypot((at.x - point.x) * lens.viewer.aspect, at.y - point.y);
		if (gap <= miss.gap) Object.assign(miss, { id: ids[row], gap });
	});
	return hit.id || miss.id;
}

/** Returns the ids of the entities whose positions are within a rectangle of the screen, given by opposite corners. */
export function pickBox(from: Pickable, lens: Lens, a: ScreenPoint, b: ScreenPoint, options: PickOptions): number[] {
	const found: number[] = [];
	each(from, options, (row) => {
		const { x, y, z } = at.applyMatrix4(lens.toClip);
		if ((x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0 && lens.holdsDepth(z)) found.push(from.client.ids[row]);
	});
	return found;
}
