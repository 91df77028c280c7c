import type { Conn, Packet } from "dunlin";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { badLink, type Weather } from "./link.js";
import { hash } from "./view/noise.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** Returns a bad link to a peer that sends every packet back, and what has come back by when. */
function echo(weather: Weather) {
	const inbox: (Packet | Error)[] = [];
	const got: { n: number; time: number }[] = [];
	const errors: Error[] = [];
	let draws = 0;
	const dial = (wake: () => void): Conn => ({
		reliable: true,
		maxPayload: 65536,
		send(data) {
			inbox.push({ data });
			setTimeout(wake);
			return true;
		},
		receive: () => inbox.shift(),
		close() {},
	});
	const start = performance.now();
	const conn = badLink({ dial }, weather, () => hash(draws++, 1)).dial(() => {
		for (let p = conn.receive(); p; p = conn.receive()) {
			if (p instanceof Error) return void errors.push(p);
			got.push({ n: p.data[0], time: performance.now() - start });
		}
	});
	return { conn, inbox, got, errors };
}

test("each direction is delayed, reordered and thinned", () => {
	const { conn, got } = echo({ latency: 100, jitter: 20, loss: 0.2 });
	for (let n = 0; n < 250; n++) conn.send(Uint8Array.of(n));
	vi.advanceTimersByTime(1000);
	expect(conn.reliable).toBe(false);
	expect(Math.abs(got.length - 250 * 0.8 * 0.8)).toBeLessThan(20);
	expect(got[0].time).toBeGreaterThanOrEqual(160);
	expect(got[got.length - 1].time).toBeLessThanOrEqual(245);
	expect(got.some(({ n }, i) => i > 0 && n < got[i - 1].n)).toBe(true);
});

test("the end of a connection comes after the packets before it", () => {
	const { conn, inbox, got, errors } = echo({ latency: 100, jitter: 0, loss: 0 });
	inbox.push({ data: Uint8Array.of(7) }, new Error("closed"));
	expect(conn.receive()).toBeUndefined();
	vi.advanceTimersByTime(100);
	expect([got, errors.length]).toEqual([[{ n: 7, time: 100 }], 1]);
});

test("closing sends what is still on its way", () => {
	const { conn, inbox } = echo({ latency: 500, jitter: 0, loss: 0 });
	conn.send(Uint8Array.of(1));
	expect(inbox).toHaveLength(0);
	conn.close();
	expect(inbox).toHaveLength(1);
});
