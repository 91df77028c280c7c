import { malformed } from "../net/ended.js";

const double = new DataView(new ArrayBuffer(8));

/** Returns how many bits a whole number below 2⁵³ takes. */
export function bitLength(n: number): number {
	return n < 2 ** 32 ? 32 - Math.clz32(n) : 64 - Math.clz32(n / 2 ** 32);
}

/** `set` needs a view of the source, which is garbage, and pays only for many bytes. */
export function copyBytes(source: Uint8Array, from: number, to: number, target: Uint8Array, at: number): void {
	if (to - from > 4096) target.set(source.subarray(from, to), at);
	else while (from < to) target[at++] = source[from++];
}

/** Returns up to 24 bits from a place in some bytes. */
export function bitsAt(data: Uint8Array, pos: number, n: number): number {
	let word = 0;
	for (let i = (pos + n - 1) >> 3; i >= pos >> 3; i--) word = (word << 8) | data[i];
	return (word >> (pos & 7)) & ((1 << n) - 1);
}

/** Returns whether so many bits are equal, from a place in each of two arrays. */
export function sameBits(a: Uint8Array, aFrom: number, b: Uint8Array, bFrom: number, length: number): boolean {
	let done = 0;
	if ((aFrom & 7) === (bFrom & 7) && length > 8) {
		// Most of a large value lies as it did, so whole bytes can be compared.
		done = -aFrom & 7;
		if (bitsAt(a, aFrom, done) !== bitsAt(b, bFrom, done)) return false;
		const shift = (bFrom - aFrom) >> 3;
		for (let i = (aFrom + done) >> 3; done + 8 <= length; i++, done += 8) if (a[i] !== b[i + shift]) return false;
	}
	for (; done < length; done += 24) {
		const n = Math.min(length - done, 24);
		if (bitsAt(a, aFrom + done, n) !== bitsAt(b, bFrom + done, n)) return false;
	}
	return true;
}

/** Reads the codes of docs/reference/wire-values.md. Numbers are exact below 2⁵³. A fault throws, as malformed. */
export class Reader {
	data: Uint8Array = new Uint8Array();
	/** Both count bits. */
	pos = 0;
	end = 0;
	/** Roughly how many bytes the values read have allocated, and how many they may. */
	weight = 0;
	maxWeight = Infinity;

	reset(data: Uint8Array, from = 0, to = data.length): this {
		this.data = data;
		this.pos = 8 * from;
		this.end = 8 * to;
		this.weight = 0;
		return this;
	}

	get left(): number {
		return this.end - this.pos;
	}

	/** Counts memory, since a bit can stand for a whole object. */
	weigh(bytes: number): void {
		this.weight += bytes;
		if (this.weight > this.maxWeight) malformed("a value needs more memory than maxMemory leaves");
	}

	/** Checks that so many bits are left, before anything is allocated for them. */
	expect(n: number): void {
		if (n > this.left) malformed("a message ends inside a field");
	}

	skip(n: number): void {
		this.expect(n);
		this.pos += n;
	}

	flag(): boolean {
		const p = this.pos;
		this.skip(1);
		return ((this.data[p >> 3] >> (p & 7)) & 1) === 1;
	}

	bits(n: number): number {
		if (n > 24) return this.bits(24) + this.bits(n - 24) * 2 ** 24;
		this.skip(n);
		return bitsAt(this.data, this.pos - n, n);
	}

	bigBits(n: number): bigint {
		return n > 32 ? BigInt(this.bits(32)) | (this.bigBits(n - 32) << 32n) : BigInt(this.bits(n));
	}

	/** Reads the zeros that begin a uint(k), and the one after them. */
	zeros(k: number): number {
		let z = 0;
		while (!this.flag()) if (++z + k > 64) malformed("a number has more than 64 bits");
		return z;
	}

	uint(k: number): number {
		const z = this.zeros(k);
		return this.bits(z + k) + (z + k < 30 ? ((1 << z) - 1) << k : (2 ** z - 1) * 2 ** k);
	}

	rice(k: number): number {
		const unit = k < 30 ? 1 << k : 2 ** k;
		for (let z = 0; z < 9; z++) if (this.flag()) return z * unit + this.bits(k);
		return 9 * unit + this.uint(Math.min(k + 8, 31));
	}

	int(k: number): number {
		return unzigzag(this.uint(k));
	}

	/** Reads a float of 32 or 64 bits into an array, where it needs no box. */
	float(bits: number, out: Float64Array, at: number): void {
		for (let i = 0; i < bits / 8; i++) double.setUint8(i, this.bits(8));
		out[at] = bits === 32 ? double.getFloat32(0, true) : double.getFloat64(0, true);
	}

	uvarint(max: number): number {
		for (let value = 0, unit = 1; unit < 2 ** 64; unit *= 128) {
			const byte = this.bits(8);
			value += (byte & 127) * unit;
			if (byte < 128 && value <= max) return value;
			if (byte < 128) break;
		}
		return malformed("a number is out of range");
	}

	bytes(n: number): Uint8Array {
		this.expect(8 * n);
		this.weigh(128 + 2 * n);
		const bytes = new Uint8Array(n);
		for (let i = 0; i < n; i++) bytes[i] = this.bits(8);
		return bytes;
	}

	/** Reads the length of a blob or a list. */
	length(max: number): number {
		const n = this.uint(3);
		return n > max ? malformed(`a length of ${n} is above its limit of ${max}`) : n;
	}

	/** Reads the text that ends a bye or a refusal. */
	words(): string {
		return new TextDecoder().decode(this.bytes(Math.min(this.left >> 3, 1000)));
	}
}

export function unzigzag(u: number): number {
	return u & 1 ? -(u + 1) / 2 : u / 2;
}

/** Writes what a Reader reads. */
export class Writer {
	data = new Uint8Array(256);
	pos = 0;
	/** What is wrong with the first value that had to be clamped, as the end of a sentence that begins with its name. */
	flaw = "";

	reset(): this {
		this.pos = 0;
		this.flaw = "";
		return this;
	}

	get length(): number {
		return (this.pos + 7) >> 3;
	}

	/** Returns a copy of what has been written. */
	take(): Uint8Array {
		return this.data.slice(0, this.length);
	}

	holds(bytes: Uint8Array): boolean {
		let same = bytes.length === this.length;
		for (let i = 0; same && i < bytes.length; i++) same = bytes[i] === this.data[i];
		return same;
	}

	private reserve(bytes: number): void {
		if (this.length + bytes <= this.data.length) return;
		const data = new Uint8Array(2 * (this.length + bytes));
		data.set(this.data);
		this.data = data;
	}

	/** Writes the low n bits of a number that is not negative. */
	bits(value: number, n: number): this {
		this.reserve(16);
		while (n > 0) {
			const used = this.pos & 7;
			const count = Math.min(n, 8 - used);
			const at = this.pos >> 3;
			this.data[at] = (used ? this.data[at] : 0) | ((value & ((1 << count) - 1)) << used);
			value = Math.floor(value / (1 << count));
			this.pos += count;
			n -= count;
		}
		return this;
	}

	/** Appends the bits of an array from one place up to another. */
	copy(source: Uint8Array, from: number, to: number): this {
		const head = Math.min(-this.pos & 7, to - from);
		this.bits(bitsAt(source, from, head), head);
		const start = from + head;
		const bytes = (to - start) >> 3;
		this.reserve(bytes);
		const { data } = this;
		const at = this.pos >> 3;
		const first = start >> 3;
		const shift = start & 7;
		if (!shift) copyBytes(source, first, first + bytes, data, at);
		else for (let i = 0; i < bytes; i++) data[at + i] = (source[first + i] | (source[first + i + 1] << 8)) >> shift;
		this.pos += 8 * bytes;
		const tail = (to - start) & 7;
		return this.bits(bitsAt(source, to - tail, tail), tail);
	}

	bigBits(value: bigint, n: number): void {
		this.bits(Number(value & 0xffffffffn), Math.min(n, 32)).bits(Number(value >> 32n), n - 32);
	}

	uint(value: number | bigint, k: number): this {
		const sum = BigInt(value) + (1n << BigInt(k));
		const n = sum.toString(2).length - 1;
		this.bits(0, n - k)
			.bits(1, 1)
			.bigBits(sum, n);
		return this;
	}

	float(value: number, bits: number): void {
		if (bits === 32) double.setFloat32(0, value, true);
		else double.setFloat64(0, value, true);
		for (let i = 0; i < bits / 8; i++) this.bits(double.getUint8(i), 8);
	}

	uvarint(value: number): this {
		for (; value > 127; value = Math.floor(value / 128)) this.bits(value | 128, 8);
		return this.bits(value, 8);
	}

	varint(value: number): this {
		return this.uvarint(value < 0 ? -2 * value - 1 : 2 * value);
	}

	bytes(bytes: ArrayLike<number>, length = bytes.length): this {
		for (let i = 0; i < length; i++) this.bits(bytes[i], 8);
		return this;
	}
}
