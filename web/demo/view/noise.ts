/** Returns a number from 0 to 1 that depends only on two integers. */
export function hash(x: number, y: number): number {
	let h = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y + 7, 0x165667b1);
	h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
	h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
	return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
}

/** Returns smooth noise from 0 to 1, with a bump in each unit square. It repeats after `period`. */
export function noise(x: number, y: number, period = 1 << 20): number {
	const [i, j] = [Math.floor(x), Math.floor(y)];
	const ease = (t: number) => t * t * (3 - 2 * t);
	const row = (at: number) => {
		const left = hash(i % period, at % period);
		return left + (hash((i + 1) % period, at % period) - left) * ease(x - i);
	};
	return row(j) + (row(j + 1) - row(j)) * ease(y - j);
}
