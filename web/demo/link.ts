import type { Conn, Dialer, Packet } from "dunlin";

/** What the network does to each packet, in each direction. It may change at any time. */
export interface Weather {
	/** Milliseconds. */
	latency: number;
	/** The most milliseconds by which a packet is early or late. Packets overtake each other. */
	jitter: number;
	/** The share that is dropped, from 0 to 1. */
	loss: number;
}

interface Delayed {
	data: Uint8Array;
	due: number;
}

/** Packets on their way in one direction, in order of arrival. */
class Wire {
	private readonly packets: Delayed[] = [];
	private timer: ReturnType<typeof setTimeout> | undefined;

	constructor(
		private readonly weather: Weather,
		private readonly random: () => number,
		private readonly onDue: () => void,
	) {}

	get empty(): boolean {
		return this.packets.length === 0;
	}

	put(data: Uint8Array, sent: number): void {
		const { latency, jitter, loss } = this.weather;
		if (this.random() < loss) return;
		const due = sent + Math.max(0, latency + jitter * (2 * this.random() - 1));
		const place = this.packets.findLastIndex((p) => p.due <= due) + 1;
		this.packets.splice(place, 0, { data, due });
		if (place === 0) this.clearTimer();
	}

	/** Returns the next packet that is due by a time, or else arranges to call onDue when there is one. */
	take(now: number): Delayed | undefined {
		const next = this.packets[0];
		if (next && next.due <= now) return this.packets.shift();
		if (next && this.timer === undefined) {
			this.timer = setTimeout(
				() => {
					this.timer = undefined;
					this.onDue();
				},
				Math.ceil(next.due - now),
			);
		}
		return undefined;
	}

	clearTimer(): void {
		clearTimeout(this.timer);
		this.timer = undefined;
	}
}

class BadConn implements Conn {
	readonly reliable = false;
	readonly maxPayload = 1100;
	private readonly inner: Conn;
	private readonly up: Wire;
	private readonly down: Wire;
	private failure: Error | undefined;

	constructor(dialer: Dialer, weather: Weather, random: () => number, wake: () => void) {
		this.up = new Wire(weather, random, () => this.flush(performance.now()));
		this.down = new Wire(weather, random, wake);
		this.inner = dialer.dial(wake);
	}

	send(data: Uint8Array): boolean {
		const now = performance.now();
		this.up.put(data, now);
		this.flush(now);
		return true;
	}

	receive(): Packet | Error | undefined {
		const now = performance.now();
		this.flush(now); // a hidden tab has few timers, but it still gets packets
		while (!this.failure) {
			const packet = this.inner.receive();
			if (!packet) break;
			if (packet instanceof Error) this.failure = packet;
			else this.down.put(packet.data, now - (packet.waited ?? 0));
		}
		const next = this.down.take(now);
		if (next) return { data: next.data, waited: now - next.due };
		return this.down.empty ? this.failure : undefined;
	}

	close(): void {
		this.flush(Infinity); // the goodbye has to be out before the page is gone
		this.up.clearTimer();
		this.down.clearTimer();
		this.inner.close();
	}

	private flush(now: number): void {
		for (let p = this.up.take(now); p; p = this.up.take(now)) this.inner.send(p.data);
	}
}

/** Makes a datagram link of another. The server has to take it for one too, or it will not repair what is lost. */
export function badLink(dialer: Dialer, weather: Weather, random = Math.random): Dialer {
	return { dial: (wake) => new BadConn(dialer, weather, random, wake) };
}
