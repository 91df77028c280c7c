import { getHeapStatistics } from "node:v8";

export interface Cost {
	/** The processor time of all threads, the compiler's and the collector's too. */
	micros: number;
	/** The bytes allocated, on the heap and for typed arrays. */
	garbage: number;
}

function heap(): number {
	const { used_heap_size, external_memory } = getHeapStatistics();
	return used_heap_size + external_memory;
}

function costOf(f: () => void): Cost {
	const cpu = process.cpuUsage();
	const before = heap();
	f();
	const garbage = heap() - before;
	const { user, system } = process.cpuUsage(cpu);
	return { micros: user + system, garbage };
}

/** Returns a function that calls f and says what that cost. */
export function meter(f: () => void): () => Cost {
	const nothing = () => {};
	let garbage = 0;
	return () => {
		// Asking for the heap's size allocates too, by an amount that changes as the code is compiled.
		const own = Math.min(costOf(nothing).garbage, costOf(nothing).garbage);
		const cost = costOf(f);
		// A collection hides what was allocated, so such a call counts as much as the one before.
		if (own >= 0 && cost.garbage >= 0) garbage = Math.max(cost.garbage - own, 0);
		return { micros: cost.micros, garbage };
	};
}
