import { BufferGeometry, Color, type ColorRepresentation, Float32BufferAttribute } from "three";

export type Point = readonly [x: number, y: number, z: number];

/** Builds a low-polygon model of flat, coloured faces. Z is up, and a model faces +X. */
export class Facets {
	private readonly positions: number[] = [];
	private readonly colours: number[] = [];

	/** Adds a convex face, whose corners go anticlockwise as seen from outside. */
	face(colour: ColorRepresentation, ...corners: Point[]): this {
		const { r, g, b } = new Color(colour);
		for (let i = 2; i < corners.length; i++) {
			this.positions.push(...corners[0], ...corners[i - 1], ...corners[i]);
			this.colours.push(r, g, b, r, g, b, r, g, b);
		}
		return this;
	}

	/** Adds the walls between two rings with as many corners. */
	walls(colour: ColorRepresentation, low: Point[], high: Point[]): this {
		for (let i = 0; i < low.length; i++) {
			const next = (i + 1) % low.length;
			this.face(colour, low[i], low[next], high[next], high[i]);
		}
		return this;
	}

	cone(colour: ColorRepresentation, base: Point[], tip: Point): this {
		for (let i = 0; i < base.length; i++) this.face(colour, base[i], base[(i + 1) % base.length], tip);
		return this;
	}

	build(): BufferGeometry {
		const geometry = new BufferGeometry();
		geometry.setAttribute("position", new Float32BufferAttribute(this.positions, 3));
		geometry.setAttribute("color", new Float32BufferAttribute(this.colours, 3));
		geometry.computeVertexNormals();
		return geometry;
	}
}

/** Returns the corners of a level, regular polygon. */
export function ring(corners: number, radius: number, [x, y, z]: Point, turn = 0): Point[] {
	return Array.from({ length: corners }, (_, i) => {
		const angle = turn + (2 * Math.PI * i) / corners;
		return [x + radius * Math.cos(angle), y + radius * Math.sin(angle), z];
	});
}
