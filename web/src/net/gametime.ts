// The game's time, as "Game time" in docs/reference/wire.md says.

import type { Reader } from "../wire/bits.js";
import { malformed } from "./ended.js";

/** One game tick in each step. */
const normalSpeed = 48_000;

/** The game's tick as a function of a frame's. It is never changed, and at first the two are the same. */
export class Tempo {
	constructor(
		readonly step = 0,
		readonly tick = 0,
		readonly fraction = 0,
		readonly speed = normalSpeed,
		readonly leaps = 0,
	) {}

	/** Reads one from the header of a frame, and returns this one if they are the same. */
	read(r: Reader, frameTick: number): Tempo {
		const step = frameTick - r.uint(5);
		const lag = r.int(10);
		const fraction = r.uint(0);
		const speed = r.uint(15);
		const leaps = r.uint(0);
		if (step < -1 || Math.abs(lag) > 240 * 2 ** 32 || fraction >= normalSpeed || speed > 256 * normalSpeed || leaps > 255) {
			malformed("a tempo is out of range");
		}
		const read = new Tempo(step, step + lag, fraction, speed, leaps);
		return read.equals(this) ? this : read;
	}

	equals({ step, tick, fraction, speed, leaps }: Tempo): boolean {
		return step === this.step && tick === this.tick && fraction === this.fraction && speed === this.speed && leaps === this.leaps;
	}

	tickAt(frameTick: number): number {
		const span = frameTick - this.step;
		if (this.speed === normalSpeed) return Math.max(0, this.tick + span);
		// The span is split, since its product with the speed could lose bits.
		const whole = Math.floor(span / normalSpeed);
		const rest = Math.floor(((span - whole * normalSpeed) * this.speed + this.fraction) / normalSpeed);
		return Math.max(0, this.tick + whole * this.speed + rest);
	}

	course(tickRate: number): Course {
		const game = this.tick / tickRate + this.fraction / tickRate / normalSpeed;
		return { real: this.step / tickRate, game, speed: this.speed / normalSpeed };
	}
}

/** The game's time as a straight line through the server's real time, from the time `real` on. Both are in seconds. */
export interface Course {
	readonly real: number;
	readonly game: number;
	readonly speed: number;
}

/** The time constant, in seconds, with which the drawn time joins the true one. */
const easing = 0.15;
const realTime: Course = { real: 0, game: 0, speed: 1 };

/**
 * A client hears of a new speed late, and has gone on at the old one meanwhile. So beside the true time there are two
 * others: one to draw by, and a steady one that never goes back. The methods that begin with "find" work out `game`
 * from `real`, or the reverse.
 */
export class GameTime {
	real = 0;
	game = 0;
	/** How far behind the present `real` is, for `findDrawn`. */
	delay = 0;
	/** The steady time of the last frame, and how much of the game was played in that. */
	steady = 0;
	delta = 0;
	latest = realTime;
	/** Those before `unbroken` are from before a leap. */
	private readonly courses: Course[] = [];
	private unbroken = 0;
	/** At the time `heard`, which was `late` for its course, the drawn time was ahead by `lead`, which grew at `leadRate`. */
	private heard = 0;
	private late = 0;
	private lead = 0;
	private leadRate = 0;
	/** What `spring` has made of those two. */
	private ahead = 0;
	private aheadRate = 0;
	private steadyAt = 0;
	private steadyRate = 1;
	private restarted = false;

	/** Takes a course that was heard of at a real time. The drawn time goes on from where it is, at the rate that it has. */
	ease(course: Course, heard: number): void {
		const old = this.latest;
		this.real = heard;
		this.delay = 0;
		this.spring();
		this.add(course);
		this.heard = heard;
		this.lead = this.ahead + old.game + (heard - old.real) * old.speed - (course.game + (heard - course.real) * course.speed);
		this.leadRate = this.aheadRate + old.speed - course.speed;
		this.late = heard - course.real;
	}

	/** Takes a course at once. With `leaps`, it does not go on from the last. */
	take(course: Course, leaps: boolean): void {
		this.add(course);
		this.lead = this.leadRate = 0;
		this.restarted = true;
		if (leaps) this.unbroken = this.courses.length - 1;
	}

	private add(course: Course): void {
		const { courses } = this;
		if (!courses.length) courses.push(realTime);
		let old = 0;
		while (old + 1 < courses.length && (courses[old + 1].real < course.real - 10 || courses.length - old >= 1024)) old++;
		courses.splice(0, old);
		courses.push(course);
		this.latest = course;
		this.unbroken = Math.max(0, this.unbroken - old);
	}

	/** Works out the lead at the present, which is a critically damped spring. */
	private spring(): void {
		const age = this.real + this.delay - this.heard;
		const push = age > 0 ? this.leadRate + this.lead / easing : this.leadRate;
		const left = age > 15 * easing ? 0 : Math.exp(-Math.max(age, 0) / easing);
		this.ahead = (this.lead + push * age) * left;
		this.aheadRate = (this.leadRate - (push * Math.max(age, 0)) / easing) * left;
	}

	/** What is drawn late enough has heard of each course in time, and needs no easing. */
	findDrawn(): void {
		const { courses, real, delay } = this;
		this.game = real;
		if (!courses.length) return;
		let i = courses.length - 1;
		while (delay && i > 0 && courses[i].real > real) i--;
		this.spring();
		const share = !delay ? 1 : delay < this.late && real + delay > this.heard ? 1 - delay / this.late : 0;
		this.game = courses[i].game + (real - courses[i].real) * courses[i].speed + this.ahead * share;
	}

	/** Finds the drawn time of the present, or the true one if that is earlier. */
	findCertain(): void {
		const { latest } = this;
		this.delay = 0;
		this.findDrawn();
		this.game = Math.min(this.game, latest.game + (this.real - latest.real) * latest.speed);
	}

	/** Finds when the game first got to a time, or will. It looks no further back than a leap, nor further ahead than a pause. */
	findWhen(): void {
		const { courses, game } = this;
		this.real = game;
		if (!courses.length) return;
		let i = courses.length - 1;
		while (i > this.unbroken && courses[i].game >= game) i--;
		const course = courses[i];
		this.real = course.real + (course.speed > 0 ? Math.max(0, game - course.game) / course.speed : 0);
		if (i + 1 < courses.length && ((!course.speed && game > course.game) || this.real > courses[i + 1].real)) {
			this.real = courses[i + 1].real;
		}
	}

	/** Moves the steady time on to a frame at `real`. Where it is ahead, it waits at half the speed. */
	advance(): void {
		const { speed } = this.latest;
		const span = this.real - this.steadyAt;
		const was = this.steady;
		this.findCertain();
		this.steady = this.game;
		this.steadyAt = this.real;
		this.steadyRate = speed;
		if (!this.restarted && this.courses.length) {
			this.steady = Math.max(this.steady, was + 0.5 * speed * span);
			if (span > 0) this.steadyRate = (this.steady - was) / span;
		}
		this.delta = this.restarted ? speed * span : this.steady - was;
		this.restarted = false;
	}

	/** Finds the steady time near the last frame. */
	findSteady(): void {
		this.game = this.courses.length ? this.steady + (this.real - this.steadyAt) * this.steadyRate : this.real;
	}

	findWhenSteady(): void {
		if (!this.courses.length) this.real = this.game;
		else this.real = this.steadyAt + (this.steadyRate ? (this.game - this.steady) / this.steadyRate : 0);
	}
}
