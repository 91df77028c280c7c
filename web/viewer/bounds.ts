import type { Client } from "dunlin";
import type { Bounds } from "dunlin/page";
import type { Recording } from "./recording.js";

type Box = Pick<Recording, "min" | "max">;

/** The share of a box's size that is left free on each side of it. */
const margin = 3 / 34;

export function boundsOf({ min, max }: Box): Bounds {
	const [across, up] = [margin * (max.X - min.X), margin * (max.Y - min.Y)];
	return { left: min.X - across, bottom: min.Y - up, right: max.X + across, top: max.Y + up };
}

/**
 * Grows a box round a client's entities, since a replay does not say where its world lies.
 * Each time it leaves room to spare, so that the picture seldom shifts.
 */
export function growRound({ count, placed, positions }: Client, { min, max }: Box): void {
	for (const [k, axis] of (["X", "Y"] as const).entries()) {
		let least = Infinity;
		let most = -Infinity;
		for (let row = 0; row < count; row++) {
			if (!placed[row]) continue;
			least = Math.min(least, positions[3 * row + k]);
			most = Math.max(most, positions[3 * row + k]);
		}
		if (least > most) return;
		if (min[axis] === max[axis]) {
			min[axis] = least - 5;
			max[axis] = most + 5;
		}
		const spare = (max[axis] - min[axis]) / 8;
		if (least < min[axis]) min[axis] = least - spare;
		if (most > max[axis]) max[axis] = most + spare;
	}
}
