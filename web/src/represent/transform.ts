import type { Source } from "./rows.js";

// Math.sin and Math.cos would take longer than all the rest of a matrix. A point of the compass, turned by what is
// left of the angle, is exact to a float32.
const points = 256;
const step = (2 * Math.PI) / points;
const compass = Float64Array.from({ length: 2 * points }, (_, i) => (i & 1 ? Math.sin : Math.cos)((i >> 1) * step));

/** Writes a row's 4 × 4 matrix, column by column. It scales, rotates, turns to the heading and then moves. */
export function writeMatrix(source: Source, row: number, origin: Float64Array, m: Float32Array, at: number): void {
	const heading = source.headings[row];
	const point = Math.floor(heading * (1 / step) + 0.5);
	const rest = heading - point * step;
	const restSin = rest - rest * rest * rest * (1 / 6);
	const restCos = 1 - rest * rest * 0.5;
	const from = 2 * (point & (points - 1));
	const cos = compass[from] * restCos - compass[from + 1] * restSin;
	const sin = compass[from + 1] * restCos + compass[from] * restSin;
	m[at + 3] = m[at + 7] = m[at + 11] = 0;
	m[at + 15] = 1;
	writePoint(source, row, origin, m, at + 12);
	if (!source.shaped[row]) {
		m[at] = m[at + 5] = cos;
		m[at + 1] = sin;
		m[at + 4] = -sin;
		m[at + 2] = m[at + 6] = m[at + 8] = m[at + 9] = 0;
		m[at + 10] = 1;
		return;
	}
	writeRotation(source.rotations, 4 * row, m, at);
	for (let k = 0, i = at; k < 3; k++, i += 4) {
		const scale = source.scales[3 * row + k];
		const x = m[i] * scale;
		const y = m[i + 1] * scale;
		m[i] = x * cos - y * sin;
		m[i + 1] = x * sin + y * cos;
		m[i + 2] *= scale;
	}
}

export function writePoint({ positions }: Source, row: number, origin: Float64Array, to: Float32Array, at: number): void {
	to[at] = positions[3 * row] - origin[0];
	to[at + 1] = positions[3 * row + 1] - origin[1];
	to[at + 2] = positions[3 * row + 2] - origin[2];
}

export function writeFlat(source: Source, row: number, origin: Float64Array, to: Float32Array, at: number): void {
	to[at] = source.positions[3 * row] - origin[0];
	to[at + 1] = source.positions[3 * row + 1] - origin[1];
	to[at + 2] = source.headings[row];
	to[at + 3] = source.shaped[row] ? source.scales[3 * row] : 1;
}

function writeRotation(q: Float64Array, from: number, m: Float32Array, at: number): void {
	const x = q[from];
	const y = q[from + 1];
	const z = q[from + 2];
	const w = q[from + 3];
	const s = 2 / (x * x + y * y + z * z + w * w || 1);
	m[at] = 1 - s * (y * y + z * z);
	m[at + 1] = s * (x * y + z * w);
	m[at + 2] = s * (x * z - y * w);
	m[at + 4] = s * (x * y - z * w);
	m[at + 5] = 1 - s * (x * x + z * z);
	m[at + 6] = s * (y * z + x * w);
	m[at + 8] = s * (x * z + y * w);
	m[at + 9] = s * (y * z - x * w);
	m[at + 10] = 1 - s * (x * x + y * y);
}
