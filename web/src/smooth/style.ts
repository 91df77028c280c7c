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
	/** Has a decay of the position start slowly and end sooner, so that a correction puts no kink in the path. */
	gentle?: boolean;
}

/** The named styles. `extrapolated` is the default. */
export const styles = {
	extrapolated: { mode: "decay", time: 0.16, maxFrame: 1, gentle: true },
	offset: { mode: "decay", time: 0.2, maxFrame: 1 },
	blended: { mode: "blend", time: 0.1, maxFrame: 1 },
	buffered: { mode: "buffer", time: 0.1, maxFrame: 1 },
	none: { mode: "none" },
} as const satisfies Record<string, Style>;

/** A style that has been checked, and what the smoother has worked out for it. */
export class Manner {
	readonly mode: Mode;
	readonly time: number = 0;
	readonly maxFrame: number = 0;
	readonly maxJump: number = 0;
	readonly bank: number = 0;
	readonly linger: number = 0;
	/** It is a gentle decay. */
	readonly eases: boolean;
	/** The same for an entity that is led: it is drawn in the present, and its few corrections can be too long to ease. */
	readonly present: Manner;
	/** The share of an offset that outlasts the frame with this number, if nothing has touched it since the last. */
	usual = 0;
	frame = -1;

	constructor(style: Style) {
		if (!["none", "decay", "blend", "buffer"].includes(style?.mode)) {
			throw new RangeError(`a style's mode is ${style?.mode}, but must be "none", "decay", "blend" or "buffer"`);
		}
		const number = (key: Exclude<keyof Style, "mode" | "gentle">) => {
			const value = style[key] ?? 0;
			if (Number.isFinite(value) && value >= 0) return value;
			throw new RangeError(`a style's ${key} is ${value}, but must be finite and not negative`);
		};
		this.mode = style.mode;
		this.time = number("time");
		this.maxFrame = number("maxFrame");
		this.maxJump = number("maxJump");
		this.bank = number("bank");
		this.linger = number("linger");
		this.eases = style.mode === "decay" && style.gentle === true;
		this.present = style.mode === "buffer" || this.eases ? new Manner({ ...style, mode: "decay", gentle: false }) : this;
	}
}
