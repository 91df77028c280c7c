import { type BufferGeometry, Color } from "three";
import { Facets, type Point, ring } from "./facets.js";

const timber = "#5a3a2a";
const deck = "#d9b382";
const canvas = "#fffaf0";
const stone = "#e3dac8";

/** Ships are modelled a little larger than they are. */
export const shipScale = 0.75;

const mirrored = (points: Point[]): Point[] => points.map(([x, y, z]): Point => [x, -y, z]).reverse();
const darker = (colour: string) => new Color(colour).multiplyScalar(0.8);

/** A ship in eleven triangles, for instances. */
export function plainShip(colour: string): BufferGeometry {
	const rail: Point[] = [
		[4, 0, 1.3],
		[0.6, 1.35, 1],
		[-3, 1, 1.2],
		[-3, -1, 1.2],
		[0.6, -1.35, 1],
	];
	const keel: Point = [-0.5, 0, -4];
	return new Facets()
		.cone(timber, rail.toReversed(), keel)
		.face(deck, ...rail)
		.face(colour, [0.7, 0, 1.7], [0.7, 0, 8], [-2.9, 2.3, 1.9])
		.face(canvas, [4.2, 0, 1.5], [0.8, 0, 7], [1, 1.1, 1.7])
		.build()
		.scale(shipScale, shipScale, shipScale);
}

/** The hull and the spars of an actor. */
export function hull(colour: string): BufferGeometry {
	const port: Point[] = [
		[2.6, 0.85, 1.25],
		[0.6, 1.35, 1],
		[-1.6, 1.3, 1.05],
		[-3, 0.95, 1.35],
	];
	const rail: Point[] = [[4, 0, 1.5], ...port, ...mirrored(port)];
	const level = (shrink: number, drop: number) => rail.map(([x, y, z]): Point => [x * shrink, y * shrink, z - drop]);
	const cabin = (z: number): Point[] => [
		[-1.5, 0.7, z],
		[-2.7, 0.6, z],
		[-2.7, -0.6, z],
		[-1.5, -0.7, z],
	];
	return new Facets()
		.walls(colour, level(0.97, 0.35), rail)
		.walls(timber, level(0.78, 1.5), level(0.97, 0.35))
		.face(deck, ...level(0.97, 0.2))
		.walls(canvas, cabin(0.9), cabin(1.7))
		.face(darker(colour), ...cabin(1.7))
		.cone(timber, ring(3, 0.18, [0.7, 0, 0.8]), [0.7, 0, 9.4])
		.face(canvas, [4.3, 0, 1.6], [0.8, 0, 7.2], [2.1, 0.7, 3.2])
		.face(canvas, [4.3, 0, 1.6], [2.1, 0.7, 3.2], [1.1, 0.9, 1.8])
		.face(canvas, [1.1, 0.9, 1.8], [2.1, 0.7, 3.2], [0.8, 0, 7.2])
		.build();
}

/** A mainsail with a belly, which swings about the mast at its origin. */
export function mainsail(colour: string): BufferGeometry {
	const edge: Point[] = [
		[0, 0, 2],
		[0, 0, 8],
		[-2.3, 0, 7.2],
		[-4, 0, 2.1],
	];
	return new Facets().cone(colour, edge, [-1.5, 0.7, 4.3]).build();
}

export function pennant(): BufferGeometry {
	return new Facets().face(canvas, [0, 0, 8.3], [0, 0, 9.1], [-2.2, 0, 8.7]).build();
}

/** A six-sided fort, whose walls stand where the server's obstacle does. */
export function fort(colour: string, radius: number): BufferGeometry {
	const model = new Facets()
		.walls("#a79d8d", ring(6, radius, [0, 0, 0]), ring(6, radius - 1, [0, 0, 1.5]))
		.walls(stone, ring(6, radius - 1, [0, 0, 1.5]), ring(6, radius - 1.6, [0, 0, 5.5]))
		.face("#c4b8a0", ...ring(6, radius - 1.6, [0, 0, 5]));
	for (const [x, y] of ring(6, radius - 2.2, [0, 0, 0])) tower(model, colour, [x, y, 0], 2, 7.5);
	return tower(model, colour, [0, 0, 5], 4, 7).build();
}

export function lighthouse(colour: string): BufferGeometry {
	const model = new Facets().cone("#8d8779", ring(7, 6, [0, 0, 0]), [0, 0, 6]);
	const storey = (i: number) => ring(8, 3.2 - 0.25 * i, [0, 0, 4.5 * i]);
	for (let i = 0; i < 5; i++) model.walls(i % 2 ? colour : canvas, storey(i), storey(i + 1));
	return tower(model.face(timber, ...ring(8, 3, [0, 0, 22.5])), colour, [0, 0, 22.5], 1.7, 2.5).build();
}

function tower(model: Facets, roof: string, [x, y, z]: Point, radius: number, height: number): Facets {
	return model
		.walls(stone, ring(6, radius, [x, y, z]), ring(6, radius, [x, y, z + height]))
		.cone(roof, ring(6, radius * 1.25, [x, y, z + height]), [x, y, z + height + radius * 1.5]);
}

/** A bird with its wing tips at a height. */
export function bird(tips: number): BufferGeometry {
	const wing: Point[] = [
		[0.3, 0, 0],
		[-0.3, 0.85, tips],
		[-0.2, 0, 0],
	];
	return new Facets()
		.face(canvas, ...wing)
		.face(canvas, ...mirrored(wing))
		.face("#e6d9c6", [0.6, 0, 0.02], [-0.55, 0.13, 0.02], [-0.55, -0.13, 0.02])
		.build();
}
