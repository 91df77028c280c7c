import type { Page } from "playwright-core";

interface Point {
	x: number;
	y: number;
}

/** Returns fingers on a tab's screen. Each touch says when it happened, so a hold takes no time, and a slow machine makes none. */
export async function hand(page: Page) {
	const session = await page.context().newCDPSession(page);
	let timestamp = Date.now() / 1000;
	const touch = (type: "touchStart" | "touchMove" | "touchEnd", points: Point[], seconds = 0.02) => {
		timestamp += seconds;
		return session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((p, id) => ({ ...p, id })), timestamp });
	};
	const stroke = async (at: (share: number) => Point[], rest: number) => {
		await touch("touchStart", at(0));
		for (let i = 1; i <= 4; i++) await touch("touchMove", at(i / 4), i === 1 ? rest : 0.02);
		await touch("touchEnd", [], 0.3);
	};
	const mix = (from: number, to: number, share: number) => from + (to - from) * share;
	return {
		/** With `hold`, the finger first rests for half a second. */
		drag: (from: Point, to: Point, { hold = false } = {}) =>
			stroke((share) => [{ x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) }], hold ? 0.5 : 0.02),
		/** Moves two fingers from one distance either side of a point to another. */
		pinch: ({ x, y }: Point, from: number, to: number) =>
			stroke((share) => [-1, 1].map((side) => ({ x: x + side * mix(from, to, share), y })), 0.02),
	};
}
