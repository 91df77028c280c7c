import { Color, Group, Mesh, ShaderMaterial } from "three";
import type { Shore } from "../chart.js";
import { Air, sun } from "./air.js";
import { Facets, type Point, ring } from "./facets.js";
import { hash, noise } from "./noise.js";

/** About how many squares the hills have, however much land there is. Software WebGL affords few. */
const squares = 3000;
/** The land is cut into so many pieces each way, so that those out of view are not drawn. */
const pieces = 5;
const beach = 5;

const vertexShader = `
	uniform vec3 sun;
	varying vec3 at, lit;
	void main() {
		at = position;
		lit = color * (vec3(0.52, 0.60, 0.70) + vec3(0.72, 0.58, 0.38) * max(dot(normal, sun), 0.0));
		gl_Position = projectionMatrix * viewMatrix * vec4(at, 1.0);
	}`;

const fragmentShader = `
	varying vec3 at, lit;
	${Air.shader}
	void main() {
		gl_FragColor = vec4(veil(lit, at), 1.0);
	}`;

/** Raises wooded hills wherever the land is wide enough. */
export function hills(shore: Shore, air: Air): Group {
	const landArea = shore.distances.filter((d) => d < -beach).length * (shore.size / shore.cells) ** 2;
	const count = Math.ceil(shore.size / Math.max(7, Math.sqrt(landArea / squares)));
	const step = shore.size / count;
	const corner = (i: number, j: number): Point => {
		const [x, y] = [(i + 0.6 * (hash(i, j) - 0.5)) * step, (j + 0.6 * (hash(j, i + 999) - 0.5)) * step];
		return [x, y, Math.min(i, j, count - i, count - j) === 0 ? -1 : height(-shore.at(x, y) - beach, x, y)];
	};
	const models = Array.from({ length: pieces * pieces }, () => new Facets());
	for (let j = 0; j < count; j++) {
		for (let i = 0; i < count; i++) {
			const model = models[Math.floor((j * pieces) / count) * pieces + Math.floor((i * pieces) / count)];
			const [a, b, c, d] = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
			slope(model, [a, b, c], hash(i + 50, j));
			slope(model, [a, c, d], hash(i, j + 50));
			if (a[2] > 1 && a[2] < 13 && noise(a[0] / 45, a[1] / 45) * hash(i + 9, j + 9) > 0.3) tree(model, a, hash(j, i));
		}
	}
	const uniforms = { ...air.uniforms, sun: { value: sun } };
	const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader, vertexColors: true });
	return new Group().add(...models.map((model) => new Mesh(model.build(), material)));
}

function height(inland: number, x: number, y: number): number {
	if (inland <= 0) return Math.max(inland, -8) * 0.5;
	const rise = 30 * (1 - Math.exp(-inland / 38));
	return rise * (0.35 + 0.75 * noise(x / 42, y / 42) + 0.35 * noise(x / 15, y / 15));
}

function slope(model: Facets, corners: Point[], chance: number): void {
	const heights = corners.map((p) => p[2]);
	if (Math.max(...heights) <= 0) return;
	const level = (heights[0] + heights[1] + heights[2]) / 3 + 3 * chance;
	const colour =
		level > 19 ? new Color("#b3aa9c") : new Color("#a3c060").lerp(new Color("#56924f"), Math.min(Math.max(level / 13, 0), 1));
	model.face(colour.multiplyScalar(0.97 + 0.06 * chance), ...corners);
}

function tree(model: Facets, [x, y, z]: Point, chance: number): void {
	const colour = new Color("#2c6e49").lerp(new Color("#4c8f45"), chance);
	model.cone(colour, ring(4, 2 + chance, [x, y, z - 0.3], 6 * chance), [x, y, z + 6 + 3 * chance]);
}
