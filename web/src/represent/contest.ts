/** A list of numbers that compete for a few places. It keeps its memory from frame to frame. */
export class Contest {
	readonly entries: number[] = [];
	count = 0;
	private seed = 1;

	enter(entry: number): void {
		this.entries[this.count++] = entry;
	}

	/** Moves the best to the first `places`, in no order. `beats` must be a total order. It is a quickselect. */
	decide(places: number, beats: (a: number, b: number) => boolean): void {
		const { entries } = this;
		for (let from = 0, end = this.count; from < places && places < end; ) {
			// A random pivot, since rows often lie in order of distance. The outcome does not depend on it.
			this.seed = (Math.imul(this.seed, 1103515245) + 12345) & 0x3fffffff;
			const at = from + ((this.seed >> 6) % (end - from));
			const pivot = entries[at];
			entries[at] = entries[end - 1];
			let better = from;
			for (let i = from; i < end - 1; i++) {
				const entry = entries[i];
				if (!beats(entry, pivot)) continue;
				entries[i] = entries[better];
				entries[better++] = entry;
			}
			entries[end - 1] = entries[better];
			entries[better] = pivot;
			if (places <= better) end = better;
			else from = better + 1;
		}
	}
}
