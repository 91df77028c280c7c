import { malformed } from "../net/ended.js";
import type { Memory } from "../store/memory.js";
import type { Reader } from "../wire/bits.js";

/** How many entities of one team, or of none, are in one square of the world. */
export interface Count {
	/** The square's corner with the least coordinates. */
	x: number;
	y: number;
	side: number;
	/** −1 for none. */
	team: number;
	n: number;
}

const countBytes = 128;

/** Puts overviews together from their sheets. */
export class Overview {
	counts: readonly Count[] = [];
	private coming: Count[] = [];
	private readonly side = new Float64Array(1);

	constructor(private readonly memory: Memory) {}

	readSheet(r: Reader): void {
		const first = r.flag();
		const last = r.flag();
		if (first) {
			this.memory.spend(-countBytes * this.coming.length);
			this.coming = [];
			r.float(64, this.side, 0);
		}
		const [side] = this.side;
		const size = r.uint(4);
		if (size > 64 || !(side > 0 && side < Infinity) || this.coming.length + size > 2 ** 22)
			malformed("an overview is out of range");
		this.memory.spend(countBytes * size);
		for (let i = 0, x = 0, y = 0; i < size; i++) {
			y += r.int(0);
			x += r.int(1);
			const team = r.uint(1) - 1;
			const n = r.uint(3) + 1;
			if (team > 255 || n >= 2 ** 31) malformed("an overview is out of range");
			this.coming.push({ x: x * side, y: y * side, side, team, n });
		}
		if (!last) return;
		this.memory.spend(-countBytes * this.counts.length);
		this.counts = this.coming;
		this.coming = [];
	}
}
