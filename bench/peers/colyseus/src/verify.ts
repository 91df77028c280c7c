import { type Crowd, headingTolerance, radius, tolerance, wrapAngle } from "./crowd.js";
import { keyBase } from "./delivery.js";
import type { Entity } from "./model.js";
import type { Client } from "./setups.js";

export interface Verdict {
	/** The entities truly within the radius. */
	visible: number;
	/** Those that are missing or stale, and those held from outside it. */
	wrong: number;
	/** The largest distance of a decoded position from the truth. */
	error: number;
}

/** Compares what a client has decoded with a scan of the whole crowd. */
export function verify<E extends Entity>(crowd: Crowd, viewer: number, client: Client<E>): Verdict {
	const { at, heading, count } = crowd.people;
	const [x, y] = crowd.viewers.at.subarray(2 * viewer);
	const verdict = { visible: 0, wrong: 0, error: 0 };
	let right = 0;
	let found = 0;
	for (let id = 0; id < count; id++) {
		const dx = at[2 * id] - x;
		const dy = at[2 * id + 1] - y;
		if (dx * dx + dy * dy > radius * radius) continue;
		verdict.visible++;
		const entity = client.people.get(id.toString(keyBase));
		if (entity === undefined) continue;
		found++;
		const pose = client.pose(entity);
		const error = Math.hypot(pose.x - at[2 * id], pose.y - at[2 * id + 1]);
		const facesRight = pose.heading === undefined || Math.abs(wrapAngle(pose.heading - heading[id])) <= headingTolerance;
		verdict.error = Math.max(verdict.error, error);
		if (error <= tolerance + 1e-9 && facesRight && entity.health === crowd.health[id]) right++;
	}
	verdict.wrong = verdict.visible - right + (client.people.size - found);
	return verdict;
}
