// Engines allocate a fraction that is passed to a function, unless they inline the call, and they inline differently
// from run to run. The same goes for a result, and for a whole number above 2³⁰, such as a time in microseconds. So code
// that runs in each frame takes such numbers from typed arrays and from fields, which are set before the call.

/** Where something is, in the game's units. Z is up, and the heading is in radians, anticlockwise from +X. */
export interface Pose {
	x: number;
	y: number;
	z: number;
	heading: number;
}

/**
 * A stretch of steady motion: the sum of a velocity, which keeps its direction unless an acceleration bends it, and a
 * speed, which follows the heading.
 */
export interface Leg extends Pose {
	/** The game's time, in seconds, at which the pose and the speed hold. */
	start: number;
	vx: number;
	vy: number;
	vz: number;
	turnRate: number;
	speed: number;
	accel: number;
	/** A negative `accel` is meant to end in a halt, and not at a lower speed. */
	stops: boolean;
	/** The change of the velocity per second, as by gravity. Absent means 0. */
	ax?: number;
	ay?: number;
	az?: number;
}

/** The places of a leg's numbers in an array, whether in the game's units or the wire's, and how many there are. */
export const START = 0;
export const POS = 1;
export const VEL = 4;
export const HEADING = 7;
export const TURN = 8;
export const SPEED = 9;
export const ACCEL = 10;
export const ARC = 11;
export const LEG = 14;

export function copy(from: Float64Array, at: number, to: Float64Array, place: number, n: number): void {
	for (let i = 0; i < n; i++) to[place + i] = from[at + i];
}

export function equal(a: Float64Array, at: number, b: Float64Array, place: number, n: number): boolean {
	for (let i = 0; i < n; i++) if (a[at + i] !== b[place + i]) return false;
	return true;
}

export function driven(legs: Float64Array, at: number): boolean {
	return legs[at + SPEED] !== 0 || legs[at + ACCEL] !== 0;
}

export function arcs(legs: Float64Array, at: number): boolean {
	return legs[at + ARC] !== 0 || legs[at + ARC + 1] !== 0 || legs[at + ARC + 2] !== 0;
}

/** The way that a speed makes. docs/reference/wire-motion.md fixes each operation, so that all machines get the same bits. */
export class Sweep {
	span = 0;
	heading = 0;
	turn = 0;
	speed = 0;
	accel = 0;
	x = 0;
	y = 0;
	angle = 0;
	sin = 0;
	cos = 0;

	/** Works out x and y from the five fields before them. */
	run(): void {
		const { speed, accel } = this;
		const span = accel !== 0 && speed + accel * this.span < 0 ? -speed / accel : this.span;
		const half = (this.turn * span) / 2;
		const gain = (accel * span) / 2;
		let chord = 1 - (half * half) / 6;
		let across = half / 3;
		if (Math.abs(half) > 0.001) {
			this.angle = half;
			this.sincos();
			chord = this.sin / half;
			across = (chord - this.cos) / half;
		}
		chord = chord * (speed + gain) * span;
		across = across * gain * span;
		this.angle = this.heading + half;
		this.sincos();
		this.x = chord * this.cos - across * this.sin;
		this.y = chord * this.sin + across * this.cos;
	}

	/** Works out sin and cos from angle. */
	sincos(): void {
		const quarters = Math.floor(this.angle / (Math.PI / 2) + 0.5);
		const x = this.angle - quarters * (Math.PI / 2);
		let s = 1;
		let c = 1;
		for (let i = 0; i < 14; i += 2) {
			s = 1 - s * (x * x * terms[i]);
			c = 1 - c * (x * x * terms[i + 1]);
		}
		s *= x;
		const sign = quarters & 2 ? -1 : 1;
		this.sin = sign * (quarters & 1 ? c : s);
		this.cos = sign * (quarters & 1 ? -s : c);
	}
}

const terms = Float64Array.of(210, 182, 156, 132, 110, 90, 72, 56, 42, 30, 20, 12, 6, 2).map((n) => 1 / n);
const sweep = new Sweep();

/** The pose and the velocity of a leg at a time. */
export class Sample {
	time = 0;
	x = 0;
	y = 0;
	z = 0;
	heading = 0;
	vx = 0;
	vy = 0;
	vz = 0;

	/** Evaluates a leg at this sample's time. */
	of(legs: Float64Array, at: number): this {
		const age = this.time - legs[at + START];
		this.vx = legs[at + VEL];
		this.vy = legs[at + VEL + 1];
		this.vz = legs[at + VEL + 2];
		this.x = legs[at + POS] + this.vx * age;
		this.y = legs[at + POS + 1] + this.vy * age;
		this.z = legs[at + POS + 2] + this.vz * age;
		this.heading = legs[at + HEADING] + legs[at + TURN] * age;
		this.wrap();
		if (driven(legs, at)) this.drive(legs, at);
		if (arcs(legs, at)) this.fall(legs, at);
		return this;
	}

	/** Makes the heading the angle from −π to π that points the same way. */
	wrap(): void {
		if (Math.abs(this.heading) > Math.PI) this.heading -= 2 * Math.PI * Math.round(this.heading / (2 * Math.PI));
	}

	private fall(legs: Float64Array, at: number): void {
		const age = this.time - legs[at + START];
		this.x += legs[at + ARC] * ((age * age) / 2);
		this.y += legs[at + ARC + 1] * ((age * age) / 2);
		this.z += legs[at + ARC + 2] * ((age * age) / 2);
		this.vx += legs[at + ARC] * age;
		this.vy += legs[at + ARC + 1] * age;
		this.vz += legs[at + ARC + 2] * age;
	}

	private drive(legs: Float64Array, at: number): void {
		sweep.span = this.time - legs[at + START];
		sweep.heading = legs[at + HEADING];
		sweep.turn = legs[at + TURN];
		sweep.speed = legs[at + SPEED];
		sweep.accel = legs[at + ACCEL];
		sweep.run();
		this.x += sweep.x;
		this.y += sweep.y;
		if (sweep.turn !== 0) {
			sweep.angle = this.heading;
			sweep.sincos();
		}
		const speed = Math.max(0, sweep.speed + sweep.accel * sweep.span);
		this.vx += sweep.cos * speed;
		this.vy += sweep.sin * speed;
	}
}

const turned = new Sample();

/** Is Sample's `wrap` for code that may allocate. */
export function wrap(angle: number): number {
	turned.heading = angle;
	turned.wrap();
	return turned.heading;
}

export function legOf(numbers: Float64Array, at: number, stops: boolean): Leg {
	const [start, x, y, z, vx, vy, vz, heading, turnRate, speed, accel, ax, ay, az] = numbers.subarray(at);
	return { start, x, y, z, vx, vy, vz, heading, turnRate, speed, accel, stops, ax, ay, az };
}

/** Returns where a leg has its entity at a time of the game's. */
export function poseAt(leg: Leg, time: number): Pose {
	const sample = new Sample();
	sample.time = time;
	const { start, vx, vy, vz, turnRate, speed, accel, ax = 0, ay = 0, az = 0 } = leg;
	const { x, y, z, heading } = sample.of(
		Float64Array.of(start, leg.x, leg.y, leg.z, vx, vy, vz, leg.heading, turnRate, speed, accel, ax, ay, az),
		0,
	);
	return { x, y, z, heading };
}
