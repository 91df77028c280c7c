// The game: the rules and sizes of internal/tooling/bench/crowd.go, with other random numbers.

export const tickRate = 20;
/** How far a viewer sees, in metres. */
export const radius = 113;
/** How far a client's copy of a position may be off, in metres, and of a heading, in radians. */
export const tolerance = 0.1;
export const headingTolerance = 0.05;

const density = 0.025;
const nearestWaypoint = 20;
const farthestWaypoint = 100;
const turnRate = Math.PI;
const dt = 1 / tickRate;

export interface Size {
	entities: number;
	clients: number;
	seed: number;
}

type Random = () => number;

/** Returns a seeded source of numbers in [0, 1): a counter, passed through a hash. */
function seeded(seed: number, stream: number): Random {
	const state = Int32Array.of(Math.imul(seed, 0x2545f491) + Math.imul(stream, 0x6c8e9cf5));
	return () => {
		state[0] += 0x9e3779b9;
		let h = Math.imul(state[0] ^ (state[0] >>> 16), 0x85ebca6b);
		h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
		return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
	};
}

export function wrapAngle(angle: number): number {
	return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}

/** Walkers within `half` metres of the origin along each axis. Pairs of x and y lie side by side. */
export class Walkers {
	readonly at: Float64Array;
	readonly heading: Float64Array;
	/** In metres a second. */
	readonly velocity: Float64Array;
	private readonly goal: Float64Array;
	private readonly speed: Float64Array;
	private readonly turning: Uint8Array;

	constructor(
		readonly count: number,
		readonly half: number,
		private readonly random: Random,
		speed: () => number,
	) {
		this.at = new Float64Array(2 * count);
		this.goal = new Float64Array(2 * count);
		this.velocity = new Float64Array(2 * count);
		this.heading = new Float64Array(count);
		this.speed = Float64Array.from({ length: count }, speed);
		this.turning = new Uint8Array(count);
		for (let i = 0; i < count; i++) {
			this.start(i);
		}
	}

	/** Puts a walker part of the way through a walk, which is under way with a chance in proportion to its length. */
	private start(i: number): void {
		for (;;) {
			this.anywhere(this.at, i);
			this.chooseGoal(i);
			const dx = this.goal[2 * i] - this.at[2 * i];
			const dy = this.goal[2 * i + 1] - this.at[2 * i + 1];
			if (Math.hypot(dx, dy) > farthestWaypoint * this.random()) {
				const done = this.random();
				this.at[2 * i] += dx * done;
				this.at[2 * i + 1] += dy * done;
				this.face(i, Math.atan2(dy, dx));
				return;
			}
		}
	}

	private anywhere(points: Float64Array, i: number): void {
		points[2 * i] = (2 * this.random() - 1) * this.half;
		points[2 * i + 1] = (2 * this.random() - 1) * this.half;
	}

	private chooseGoal(i: number): void {
		for (let tries = 0; tries < 100; tries++) {
			const distance = nearestWaypoint + (farthestWaypoint - nearestWaypoint) * this.random();
			const angle = 2 * Math.PI * this.random();
			this.goal[2 * i] = this.at[2 * i] + distance * Math.cos(angle);
			this.goal[2 * i + 1] = this.at[2 * i + 1] + distance * Math.sin(angle);
			if (Math.max(Math.abs(this.goal[2 * i]), Math.abs(this.goal[2 * i + 1])) <= this.half) {
				return;
			}
		}
		this.anywhere(this.goal, i); // the square is too small for a walk of that length
	}

	private face(i: number, heading: number): void {
		this.heading[i] = heading;
		this.velocity[2 * i] = this.speed[i] * Math.cos(heading);
		this.velocity[2 * i + 1] = this.speed[i] * Math.sin(heading);
	}

	step(): void {
		const { at, goal, velocity, turning } = this;
		const most = turnRate * dt;
		for (let i = 0, x = 0, y = 1; i < this.count; i++, x += 2, y += 2) {
			// Within the radius of its tightest turn counts as there, so it never circles a goal.
			if ((goal[x] - at[x]) ** 2 + (goal[y] - at[y]) ** 2 <= (this.speed[i] / turnRate) ** 2) {
				this.chooseGoal(i);
				turning[i] = 1;
			}
			if (turning[i]) {
				const turn = wrapAngle(Math.atan2(goal[y] - at[y], goal[x] - at[x]) - this.heading[i]);
				this.face(i, wrapAngle(this.heading[i] + Math.min(Math.max(turn, -most), most)));
				turning[i] = Math.abs(turn) > most ? 1 : 0;
			}
			at[x] += velocity[x] * dt;
			at[y] += velocity[y] * dt;
		}
	}
}

/** The truth. Two crowds of one size go through the same states. */
export class Crowd {
	readonly people: Walkers;
	readonly viewers: Walkers;
	readonly health: Uint8Array;
	/** Nobody is farther from the origin along an axis. A turn can carry a walker 2 m over the edge. */
	readonly reach: number;
	private readonly random: Random;
	private wounds = 0;

	constructor({ entities, clients, seed }: Size) {
		const half = Math.sqrt(entities / density) / 2;
		this.reach = half + 4;
		this.random = seeded(seed, 1);
		this.people = new Walkers(entities, half, this.random, () => 1 + 2 * this.random());
		this.viewers = new Walkers(clients, Math.max(half - radius, half / 2), seeded(seed, 2), () => 5);
		this.health = new Uint8Array(entities).fill(100);
	}

	step(): void {
		this.people.step();
		for (this.wounds += 0.01 * this.people.count * dt; this.wounds >= 1; this.wounds--) {
			this.health[Math.floor(this.random() * this.people.count)] += 1 + Math.floor(this.random() * 255);
		}
		this.viewers.step();
	}
}
