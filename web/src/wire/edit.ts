// An edit is a list of splices into the encoding of a part.

import { malformed } from "../net/ended.js";
import type { Reader, Writer } from "./bits.js";
import { maxBits } from "./shape.js";

/** The numbers of the splice that was read last, in bits. */
const splice = { kept: 0, removed: 0, size: 0 };

function pastTheEnd(): never {
	return malformed("an edit reaches past the end of its part");
}

/** Reads a splice up to its data. */
function readSplice(r: Reader): typeof splice {
	splice.kept = r.uint(6);
	splice.size = r.uint(4);
	const excess = r.int(0);
	splice.removed = splice.size + excess;
	return Math.max(splice.kept, splice.size, excess) > maxBits || splice.removed < 0 ? pastTheEnd() : splice;
}

export function skipEdit(r: Reader): void {
	do r.skip(readSplice(r).size);
	while (r.flag());
}

/** Reads an edit, and appends what it makes of so many bits. */
export function applyEdit(r: Reader, before: Uint8Array, length: number, out: Writer): void {
	let at = 0;
	do {
		const { kept, removed, size } = readSplice(r);
		if (at + kept + removed > length || out.pos + size > maxBits) pastTheEnd();
		r.skip(size);
		out.copy(before, at, at + kept);
		out.copy(r.data, r.pos - size, r.pos);
		at += kept + removed;
	} while (r.flag());
	out.copy(before, at, length);
}
