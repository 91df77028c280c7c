/** The level, as each place's distance from the shore. */
export class Shore {
	/** Metres to the shore from each cell's middle, in rows from the south. It is negative on land. */
	readonly distances: Float32Array;

	constructor(
		readonly size: number,
		readonly cells: number,
		land: readonly boolean[],
	) {
		const toLand = distancesTo(true, land, cells);
		const toWater = distancesTo(false, land, cells);
		const sharp = toLand.map((d, i) => ((land[i] ? 0.5 - toWater[i] : d - 0.5) * size) / cells);
		this.distances = soften(sharp, land, cells);
	}

	/** The distance at a place, or at the nearest one of the world. */
	at(x: number, y: number): number {
		const cell = (v: number) => Math.min(Math.max(Math.floor((v / this.size) * this.cells), 0), this.cells - 1);
		return this.distances[cell(y) * this.cells + cell(x)];
	}
}

/** Returns about how many cells each is from one of a kind, by a sweep from either corner. */
function distancesTo(kind: boolean, land: readonly boolean[], cells: number): Float32Array {
	const d = Float32Array.from(land, (cell) => (cell === kind ? 0 : cells));
	const behind = [-1, 0, -1, -1, 0, -1, 1, -1, -2, -1, 2, -1, -1, -2, 1, -2];
	for (const way of [1, -1]) {
		for (let n = 0; n < d.length; n++) {
			const i = way > 0 ? n : d.length - 1 - n;
			for (let k = 0; k < behind.length && d[i] > 0; k += 2) {
				const dx = way * behind[k];
				const dy = way * behind[k + 1];
				const x = (i % cells) + dx;
				const j = i + dy * cells + dx;
				if (x >= 0 && x < cells && j >= 0 && j < d.length) d[i] = Math.min(d[i], d[j] + Math.sqrt(dx * dx + dy * dy));
			}
		}
	}
	return d;
}

/** Rounds off the cells' steps, but keeps each cell on its side of the shore, so that a thin wall stays. */
function soften(d: Float32Array, land: readonly boolean[], cells: number): Float32Array {
	const clamp = (v: number) => Math.min(Math.max(v, 0), cells - 1);
	return d.map((_, i) => {
		let sum = 0;
		for (let dy = -2; dy <= 2; dy++) {
			const row = clamp(Math.floor(i / cells) + dy) * cells;
			for (let dx = -2; dx <= 2; dx++) sum += d[row + clamp((i % cells) + dx)] * (3 - Math.abs(dx)) * (3 - Math.abs(dy));
		}
		const mean = sum / 81;
		return mean < 0 === land[i] || Math.abs(mean) < 0.3 ? mean : d[i] / 2;
	});
}
