/** The largest of the recent values, in buckets of a second. A silence of any length ages them by one bucket. */
class Bound {
	known = false;
	/** The largest in all buckets, and in the latest two. */
	tightest = -Infinity;
	recent = -Infinity;
	/** The newest comes first. */
	private readonly values = new Float64Array(6).fill(-Infinity);
	private second = 0;

	constructor(private readonly sign: number) {}

	add(reading: Clock["reading"], opposite: Bound): void {
		const { values } = this;
		const value = this.sign * reading.offset;
		const second = Math.floor(reading.local / 1e6);
		if (second > this.second) {
			this.second = second;
			values.copyWithin(1, 0)[0] = -Infinity;
		}
		this.known = true;
		values[0] = Math.max(values[0], value);
		this.tightest = this.recent = Math.max(values[0], values[1]);
		for (let i = 2; i < values.length; i++) this.tightest = Math.max(this.tightest, values[i]);
		// If this contradicts the opposite bound, one of the clocks has slipped.
		if (opposite.tightest > 1000 - value) {
			opposite.values.fill(-Infinity);
			opposite.tightest = opposite.recent = -Infinity;
		}
	}
}

/** Estimates the server's time, in microseconds, as "The clock" in docs/reference/wire.md says. */
export class Clock {
	running = false;
	/** The server time to show at the local time. It never goes backwards. */
	shown = 0;
	local = 0;
	/** The argument of `atLeast` and `atMost`: how far the server's clock is ahead of the local one, and when that was learnt. */
	readonly reading = { offset: 0, local: 0 };
	private readonly lower = new Bound(1);
	/** It is kept negated, so that the tightest of both bounds is the largest. */
	private readonly upper = new Bound(-1);

	/** Notes a reading from a frame, which took some time to arrive. */
	atLeast(): void {
		this.lower.add(this.reading, this.upper);
	}

	/** Notes a reading from a pong, whose ping took some time to arrive. */
	atMost(): void {
		this.upper.add(this.reading, this.lower);
	}

	/** The gap between the bounds is the quickest way there and back. It is infinite while one is missing. */
	get roundTrip(): number {
		return Math.max(0, -this.upper.recent - this.lower.recent);
	}

	advance(to: { local: number }): void {
		const step = Math.max(0, to.local - this.local);
		this.local += step;
		if (!this.lower.known || !this.upper.known) return;
		const lower = this.lower.tightest;
		const upper = -this.upper.tightest;
		const estimate = this.local + (lower === -Infinity ? upper : upper === Infinity ? lower : (lower + upper) / 2);
		const behind = estimate - (this.shown + step);
		if (!this.running) this.shown = Math.max(0, estimate);
		// Far behind, it jumps. Far ahead, it crawls to be caught up.
		else if (Math.abs(behind) > 200e3) this.shown += Math.max(step + behind, 0.1 * step);
		else this.shown += step + Math.min(Math.max(behind * Math.min(1, step / 500e3), -0.05 * step), 0.05 * step);
		this.running = true;
	}
}
