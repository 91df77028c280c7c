const buckets = 6;

/** The largest of the recent values. A silence of any length ages them by one bucket. */
class Bound {
	known = false;
	private readonly values = new Float64Array(buckets).fill(-Infinity);
	private newest = 0;
	private second = 0;

	add(value: number, local: number): void {
		const second = Math.floor(local / 1e6);
		if (second > this.second) {
			this.second = second;
			this.newest = (this.newest + 1) % buckets;
			this.values[this.newest] = -Infinity;
		}
		this.known = true;
		this.values[this.newest] = Math.max(this.values[this.newest], value);
	}

	/** Drops all values if a newer, opposite bound contradicts any: one of the clocks has slipped. */
	forgetAbove(limit: number): void {
		if (this.tightest(buckets) > limit + 1000) this.values.fill(-Infinity);
	}

	/** Returns the largest value in the latest n buckets. */
	tightest(n: number): number {
		let value = -Infinity;
		for (let i = 0; i < n; i++) value = Math.max(value, this.values[(this.newest + buckets - i) % buckets]);
		return value;
	}
}

/** Estimates the server's time, in microseconds, as "The clock" in docs/wire.md says. */
export class Clock {
	running = false;
	/** The server time to show at the local time. It never goes backwards. */
	shown = 0;
	local = 0;
	private readonly lower = new Bound();
	/** It is kept negated, so that the tightest of both bounds is the largest. */
	private readonly upper = new Bound();

	/** Notes that something sent at a server time had arrived by a local time. */
	sent(server: number, local: number): void {
		this.lower.add(server - local, local);
		this.upper.forgetAbove(local - server);
	}

	/** Notes that the server's clock was at most so far ahead of the local one. */
	pong(offset: number, local: number): void {
		this.upper.add(-offset, local);
		this.lower.forgetAbove(offset);
	}

	/** The gap between the bounds is the quickest way there and back. It is infinite while one is missing. */
	get roundTrip(): number {
		return Math.max(0, -this.upper.tightest(2) - this.lower.tightest(2));
	}

	advance(local: number): void {
		const step = Math.max(0, local - this.local);
		this.local += step;
		if (!this.lower.known || !this.upper.known) return;
		const lower = this.lower.tightest(buckets);
		const upper = -this.upper.tightest(buckets);
		const estimate = this.local + (lower === -Infinity ? upper : upper === Infinity ? lower : (lower + upper) / 2);
		const behind = estimate - (this.shown + step);
		if (!this.running) this.shown = Math.max(0, estimate);
		// Far behind, it jumps. Far ahead, it crawls to be caught up.
		else if (Math.abs(behind) > 200e3) this.shown += Math.max(step + behind, 0.1 * step);
		else this.shown += step + Math.min(Math.max(behind * Math.min(1, step / 500e3), -0.05 * step), 0.05 * step);
		this.running = true;
	}
}
