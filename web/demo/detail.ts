/** How much is drawn. */
export interface Detail {
	name: string;
	/** Pixels drawn for each CSS pixel, at most. */
	pixelRatio: number;
	/** How many ships of each side may be actors, and how many instances. */
	actors: number;
	ships: number;
	/** How many birds may flap their wings. */
	birds: number;
	/** How many may be points. Beyond that, an even sample is drawn. */
	points: number;
	/** The share of the visible sea's radius that the server is asked for. */
	reach: number;
}

export const details: readonly Detail[] = [
	{ name: "least", pixelRatio: 0.6, actors: 4, ships: 100, birds: 60, points: 15_000, reach: 0.5 },
	{ name: "low", pixelRatio: 1, actors: 10, ships: 200, birds: 1000, points: 40_000, reach: 0.75 },
	{ name: "medium", pixelRatio: 1, actors: 30, ships: 300, birds: 5000, points: 200_000, reach: 1 },
	{ name: "high", pixelRatio: 2, actors: 80, ships: 300, birds: 20_000, points: 1_000_000, reach: 1 },
];

const slow = 1 / 24;
const quick = 1 / 50;

/** Steps the detail down while frames are slow, and up while they are quick. */
export class Governor {
	/** An index into `details`. */
	level = 1;
	private frames: number[] = [];
	private elapsed = 0;
	private calm = 0;
	/** Seconds of quick frames before a step up. Each step down lengthens it, so that a level which does not hold is seldom tried. */
	private patience = 1;

	/** Takes note of how many seconds a frame took. It judges by the median, which a pause or a hidden tab does not move. */
	frame(seconds: number): void {
		this.frames.push(seconds);
		this.elapsed += seconds;
		if (this.elapsed < 1 || this.frames.length < 5) return;
		const median = this.frames.sort((a, b) => a - b)[this.frames.length >> 1];
		[this.frames, this.elapsed] = [[], 0];
		this.calm = median < quick ? this.calm + 1 : 0;
		if (median > slow && this.level > 0) {
			this.level--;
			this.patience = Math.min(4 * this.patience, 120);
		} else if (this.calm >= this.patience && this.level < details.length - 1) {
			this.level++;
			this.calm = 0;
		}
	}
}
