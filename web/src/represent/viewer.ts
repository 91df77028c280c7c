import { need } from "./batch.js";
import type { Rows } from "./rows.js";

export interface Point {
	x: number;
	y: number;
	z: number;
}

/** A camera, in the world's coordinates. */
export interface Viewer {
	position: Point;
	/** The way it looks, at any length. If absent, it sees all round. */
	forward?: Point;
	/** Towards the top of the picture. Absent means +Z or, looking straight down or up, +Y. */
	up?: Point;
	/** The angle from the bottom of the picture to its top, in radians. Absent means π/2. */
	fov?: number;
	/** In place of `fov`, makes it orthographic: how much of the world lies between the bottom and the top. */
	height?: number;
	/** The picture's width over its height. Absent means 16/9. */
	aspect?: number;
}

// A frustum is a position, a direction and two pairs of sides. A pair is an axis from the middle to one side, as long as
// the cosine of their angle; the sine; and the half width at the viewer. Sides that are all zeros hold everything.
const across = 6;
const upward = 11;
const size = 16;

const zero: Point = { x: 0, y: 0, z: 0 };
const unitY: Point = { x: 0, y: 1, z: 0 };
const unitZ: Point = { x: 0, y: 0, z: 1 };

function write(v: Viewer, f: Float64Array, at: number): void {
	const { position, forward = zero, fov = v.height ? 0 : Math.PI / 2, height = 0, aspect = 16 / 9 } = v;
	need(
		height >= 0 && aspect > 0 && (height ? fov === 0 : fov > 0 && fov < Math.PI),
		"a viewer needs a fov between 0 and π or a height, not both, and a positive aspect",
	);
	f.fill(0, at, at + size);
	f[at] = position.x;
	f[at + 1] = position.y;
	f[at + 2] = position.z;
	const length = Math.sqrt(forward.x * forward.x + forward.y * forward.y + forward.z * forward.z);
	if (length !== 0) {
		const x = forward.x / length;
		const y = forward.y / length;
		const z = forward.z / length;
		const up = v.up ?? (x === 0 && y === 0 ? unitY : unitZ);
		const a = y * up.z - z * up.y;
		const b = z * up.x - x * up.z;
		const c = x * up.y - y * up.x;
		const right = Math.sqrt(a * a + b * b + c * c);
		need(right !== 0, "a viewer's up lies along its forward");
		f[at + 3] = x;
		f[at + 4] = y;
		f[at + 5] = z;
		for (let side = across; side <= upward; side += upward - across) {
			const wide = side === across;
			const slope = Math.tan(fov / 2) * (wide ? aspect : 1);
			const cos = 1 / Math.sqrt(1 + slope * slope);
			f[at + side] = ((wide ? a : b * z - c * y) * cos) / right;
			f[at + side + 1] = ((wide ? b : c * x - a * z) * cos) / right;
			f[at + side + 2] = ((wide ? c : a * y - b * x) * cos) / right;
			f[at + side + 3] = slope * cos;
			f[at + side + 4] = (height / 2) * (wide ? aspect : 1);
		}
	}
	for (let i = at; i < at + size; i++) need(Number.isFinite(f[i]), "all of a viewer's numbers must be finite");
}

/** The viewers, made ready for tests. They have no far side, since the bands are that. */
export class Frusta {
	private all = new Float64Array();
	private spare = new Float64Array();

	/** Replaces them, unless it throws, and reports whether that changes anything. */
	set(viewers: readonly Viewer[]): boolean {
		const old = this.all;
		const next = this.spare.length === viewers.length * size ? this.spare : new Float64Array(viewers.length * size);
		for (let i = 0; i < viewers.length; i++) write(viewers[i], next, i * size);
		this.all = next;
		this.spare = old;
		let changed = old.length !== next.length;
		for (let i = 0; i < next.length && !changed; i++) changed = old[i] !== next[i];
		return changed;
	}

	/** Writes each row's distance, and whether it is in view. */
	measure(rows: Rows): void {
		const { count, templates, placed, positions, shaped, scales } = rows.source;
		const { rules: byTemplate, awake } = rows;
		const distances = rows.distances.data;
		const inView = rows.inView.data;
		const f = this.all;
		for (let row = 0; row < count; row++) {
			const rules = byTemplate[templates[row]];
			if (rules === undefined || (rules.stationary && !awake)) continue;
			const p = 3 * row;
			let radius = rules.radius;
			if (shaped[row]) radius *= Math.max(Math.abs(scales[p]), Math.abs(scales[p + 1]), Math.abs(scales[p + 2]));
			let nearest = Infinity;
			let seen = rules.distanceOnly ? 1 : 0;
			for (let v = placed[row] ? 0 : f.length; v < f.length; v += size) {
				const x = positions[p] - f[v];
				const y = positions[p + 1] - f[v + 1];
				const z = positions[p + 2] - f[v + 2];
				const square = x * x + y * y + z * z;
				if (square < nearest) nearest = square;
				const depth = x * f[v + 3] + y * f[v + 4] + z * f[v + 5];
				const a = v + across;
				const u = v + upward;
				const aside = Math.abs(x * f[a] + y * f[a + 1] + z * f[a + 2]) - depth * f[a + 3] - f[a + 4];
				const above = Math.abs(x * f[u] + y * f[u + 1] + z * f[u + 2]) - depth * f[u + 3] - f[u + 4];
				// Arithmetic, since a branch on each plane would be mispredicted all through a crowd.
				seen |= +(aside <= radius) & +(above <= radius) & +(-depth <= radius);
			}
			distances[row] = Math.sqrt(nearest);
			inView[row] = seen;
		}
	}
}
