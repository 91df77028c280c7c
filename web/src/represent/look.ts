import { type Catalogue, type Description, need, type Part, type Spans } from "./batch.js";
import { Contest } from "./contest.js";

/** The bands, from the nearest. */
export const Level = { high: 0, medium: 1, low: 2, off: 3 } as const;
export type Level = (typeof Level)[keyof typeof Level];

export const off = 3;
const names = ["high", "medium", "low", "off"] as const;

/** How far a band reaches and what it shows: an actor, a mesh or, with neither, nothing. */
export interface Band<M extends Part = Part, K = string> {
	/** The distance at which it ends. */
	to: number;
	/** Where it ends out of view. Absent means `to`, or a later band's `unseen` if that is nearer. */
	unseen?: number;
	/** How many entities of the look it holds. The least significant of the others move to the next band. */
	max?: number;
	/** The kind of actor to ask the host for. Between bands with the same kind, an entity keeps its actor. */
	actor?: K;
	/** Enables the actor in its light form. */
	light?: boolean;
	/** What to draw instances of. Beside an actor it stands in while there is none; if absent there, another band's does. */
	mesh?: Description<M>;
}

/** All that decides how the entities of a look are shown. A band may be left out. */
export interface LookStyle<M extends Part = Part, K = string> {
	high?: Band<M, K>;
	medium?: Band<M, K>;
	low?: Band<M, K>;
	/** What to show beyond the others. */
	off?: Omit<Band<M, K>, "to" | "unseen" | "max">;
	/** The share of a band's distance by which an entity has to pass its end before it drops. Absent means 0.1. */
	hysteresis?: number;
	/** The seconds for which it has to stay out. Absent means 1. Moving to a nearer band never waits. */
	hold?: number;
	/** That of a sphere round the entity's position that holds its picture, at a scale of 1. Absent means 0. */
	radius?: number;
	/** Skips the frustum: all entities count as in view. */
	distanceOnly?: boolean;
	/** Passes these entities over while they and the viewers rest. See `Representation.wake`. */
	stationary?: boolean;
}

/** The entities that share a style, and the places that its `max` allow. */
export interface Look<M extends Part = Part, K = string> {
	readonly style: LookStyle<M, K>;
	/** Changes the style for all of them. After an error it is as it was. */
	setStyle(style: LookStyle<M, K>): void;
}

/** A style in the form that the loops read. Its lists are by level. */
export class Rules<M extends Part = Part, K = unknown> {
	readonly radius: number;
	readonly hold: number;
	/** The factor by which hysteresis lengthens a band for those in it. */
	readonly stretch: number;
	readonly distanceOnly: boolean;
	readonly stationary: boolean;
	/** Where each band ends out of view and, from index 4, in view. One that is left out ends at 0. */
	readonly ends = new Float64Array(8);
	/** The significance that a unit of distance costs in each of those. */
	readonly slopes = new Float64Array(8);
	readonly used: boolean[];
	/** -1 for no limit. */
	readonly max: Int32Array;
	readonly actors: (K | undefined)[];
	readonly light: boolean[];
	/** The band whose mesh each band draws. */
	readonly lenders: number[];
	readonly spans: (Spans<M> | undefined)[];
	/** The rows that want a band with a max, while they are graded. */
	readonly contests = names.map(() => new Contest());

	constructor(style: LookStyle<M, K>, catalogue: Catalogue<M>) {
		const { hysteresis = 0.1, hold = 1, radius = 0 } = style;
		for (const [name, value] of Object.entries({ hysteresis, hold, radius })) {
			need(value >= 0 && value < Infinity, `${name} is ${value}, but must be finite and not negative`);
		}
		const bands: Partial<Band<M, K>>[] = names.map((name) => style[name] ?? {});
		this.used = names.map((name, level) => level === off || !!style[name]);
		checkBands(bands, this.used, style.distanceOnly);
		this.radius = radius;
		this.hold = hold;
		this.stretch = 1 + hysteresis;
		this.distanceOnly = !!style.distanceOnly;
		this.stationary = !!style.stationary;
		this.max = Int32Array.from(bands, ({ max = Infinity }) => (max < 2 ** 31 ? max : -1));
		this.actors = bands.map((b) => b.actor);
		this.light = bands.map((b) => !!b.light);
		this.spans = bands.map((b) => b.mesh && catalogue.spansOf(b.mesh));
		this.lenders = bands.map((b, level) => {
			// Outwards first, since the meshes there are the cheaper ones.
			const outer = bands.findIndex((other, i) => i >= level && other.mesh);
			const lender = outer >= 0 ? outer : bands.findLastIndex((other) => other.mesh);
			return b.actor === undefined || lender < 0 ? level : lender;
		});
		for (let level = off - 1, limit = Infinity; level >= 0; level--) {
			const { to, unseen } = bands[level];
			if (!to) continue;
			this.ends[level] = limit = Math.min(limit, unseen ?? to);
			this.ends[4 + level] = to;
		}
		for (let i = 0, from = 0; i < 8; i++) {
			if (i === 4) from = 0;
			if (this.ends[i] <= from) continue;
			this.slopes[i] = 1 / (this.ends[i] - from);
			from = this.ends[i];
		}
	}
}

function checkBands<M extends Part, K>(bands: Partial<Band<M, K>>[], used: boolean[], distanceOnly?: boolean): void {
	let lastTo = 0;
	let lastUnseen = 0;
	bands.forEach(({ to, unseen, max, light, actor }, level) => {
		const must = (holds: unknown, text: string) => need(holds, `band ${names[level]}: ${text}`);
		must(!light || actor !== undefined, "light needs an actor");
		if (level === off) must((to ?? unseen ?? max) === undefined, "it has no end, so it takes no to, unseen or max");
		if (level === off || !used[level]) return;
		must(to && to > lastTo && to < Infinity, `to is ${to}, but must be finite and above ${lastTo}`);
		must(max === undefined || max >= 0, `max is ${max}, but must not be negative`);
		lastTo = to ?? 0;
		if (unseen === undefined) return;
		must(unseen >= lastUnseen && unseen <= lastTo, `unseen is ${unseen}, but must be from ${lastUnseen} to ${to}`);
		must(!distanceOnly, "unseen has no meaning with distanceOnly");
		lastUnseen = unseen;
	});
}
