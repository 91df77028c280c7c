import { Color, type ColorSource } from "pixi.js";

// An entity's tint is the first of its `data`. It is kept as blue, green and red, which is a particle's order, and inverted,
// so that the zero of a new row is white.

const white = 0xffffff;

export function packTint(colour: ColorSource): number {
	return white ^ Color.shared.setValue(colour).toBgrNumber();
}

/** Returns the colour of an opaque particle. */
export function particleColour(packed: number): number {
	return ~packed;
}

/** Returns the tint of a container. */
export function containerTint(packed: number): number {
	const bgr = white ^ packed;
	return ((bgr & 0xff) << 16) | (bgr & 0xff00) | (bgr >> 16);
}
