import { setImmediate } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";

interface Timer {
	due: number;
	/** How many timers in a row have each been set by the one before. */
	chain: number;
	callback: () => void;
}

/**
 * Replaces the timers with those of a tab that Chrome has hidden for over five minutes, by the rules in
 * https://developer.chrome.com/blog/timer-throttling-in-chrome-88. A timer runs on a whole second or, from the fifth in
 * a chain, on a whole minute. Other tasks, such as messages and the events of sockets, are not held up.
 *
 * It returns a function that runs what is due by the clock, which gives milliseconds.
 */
export function throttleTimers(clock: () => number): () => Promise<void> {
	const timers = new Set<Timer>();
	let running: Timer | undefined;
	vi.stubGlobal("setTimeout", (callback: () => void, delay = 0) => {
		const chain = (running?.chain ?? 0) + 1;
		const step = chain >= 5 ? 60_000 : 1000;
		const timer = { due: Math.ceil((clock() + delay) / step) * step, chain, callback };
		timers.add(timer);
		return timer;
	});
	vi.stubGlobal("clearTimeout", (timer: Timer) => timers.delete(timer));
	onTestFinished(() => void vi.unstubAllGlobals());

	return async () => {
		for (const timer of [...timers]) {
			if (timer.due > clock() || !timers.delete(timer)) continue;
			running = timer;
			timer.callback();
			running = undefined;
		}
		await setImmediate();
	};
}
