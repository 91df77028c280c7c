import { type Crowd, headingTolerance, radius, tolerance, wrapAngle } from "./crowd.js";
import { type Client, keyBase } from "./setups.js";
import { headingStep, Packing } from "./state.js";

export interface Verdict {
	/** The entities truly within the radius. */
	visible: number;
	/** Those that are missing or stale, and those held from outside it. */
	wrong: number;
	/** The largest distance of a decoded position from the truth. */
	error: number;
}

/** Compares what a client has decoded with a scan of the whole crowd. */
export function verify(crowd: Crowd, viewer: number, client: Client): Verdict {
	const packing = new Packing(crowd.reach);
	const { at, heading, count } = crowd.people;
	const [x, y] = crowd.viewers.at.subarray(2 * viewer);
	const held = client.state.people;
	const verdict = { visible: 0, wrong: 0, error: 0 };
	let right = 0;
	let found = 0;
	for (let id = 0; id < count; id++) {
		if ((at[2 * id] - x) ** 2 + (at[2 * id + 1] - y) ** 2 > radius ** 2) continue;
		verdict.visible++;
		const person = held.get(id.toString(keyBase));
		if (person === undefined) continue;
		found++;
		const error = Math.hypot(packing.x(person.xy) - at[2 * id], packing.y(person.xy) - at[2 * id + 1]);
		const headingError = Math.abs(wrapAngle(person.heading * headingStep - heading[id]));
		verdict.error = Math.max(verdict.error, error);
		if (error <= tolerance + 1e-9 && headingError <= headingTolerance && person.health === crowd.health[id]) right++;
	}
	verdict.wrong = verdict.visible - right + (held.size - found);
	return verdict;
}
