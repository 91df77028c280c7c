import { Reader, unzigzag } from "../wire/bits.js";
import { malformed } from "./ended.js";

/** The first byte of the message that begins a rest, and the kind of the one that ends it. */
export const REST = 15;
export const FRAME = 2;

const reader = new Reader();

/** Returns how many microseconds off a rest message says that the next frame may be. */
export function readRestSpan(data: Uint8Array, from: number, to: number): number {
	const span = unzigzag(reader.reset(data, from + 1, to).uvarint(2 ** 53));
	if (reader.left || span < 250e3 || span > 2.5e6) malformed("a rest is too short or too long");
	return span;
}
