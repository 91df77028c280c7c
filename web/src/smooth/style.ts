/** How the drawn pose catches up with the true one. */
export type Mode = "none" | "decay" | "blend" | "buffer";

/** How an entity is smoothed. Start from one of `styles`. A number that is left out is 0. */
export interface Style {
	mode: Mode;
	/** Seconds. Zero snaps. */
	time?: number;
	/** A frame of more seconds than this snaps. Zero means no limit. */
	maxFrame?: number;
	/** A correction that is longer than this snaps. Zero means no limit. */
	maxJump?: number;
	/** Radians of roll into a turn, per unit/s² of sideways acceleration, up to 60°. */
	bank?: number;
	/** Seconds for which a destroyed entity keeps its row. */
	linger?: number;
}

/** The named styles. `extrapolated` is the default. */
export const styles = {
	extrapolated: { mode: "decay", time: 0.14, maxFrame: 1 },
	offset: { mode: "decay", time: 0.2, maxFrame: 1 },
	blended: { mode: "blend", time: 0.1, maxFrame: 1 },
	buffered: { mode: "buffer", time: 0.1, maxFrame: 1 },
	none: { mode: "none" },
} as const satisfies Record<string, Style>;
