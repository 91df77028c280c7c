import { type AnyGame, type Cause, Client, type Dialer, type Ended, type Game, type Options } from "../index.js";
import { showBanner } from "./banner.js";
import { tabKey } from "./key.js";

/** How a page stands with its server. */
export interface Status {
	/** While it is "waiting", the page keeps trying to join. Once it has "stopped", it does so only at `retry`. */
	state: "connecting" | "connected" | "reconnecting" | "waiting" | "stopped";
	/** Why it is waiting or has stopped. The text may be the server's, so show it as text, never as HTML. */
	ended?: Ended;
	retry?: () => void;
}

export interface JoinOptions extends Options {
	/** Tells the player of each change. Absent means a banner over the page. */
	show?(status: Status): void;
}

type Show = (status: Status) => void;

/** With these, the server is not there to play on for now. */
const outages: readonly Cause[] = ["unreachable", "shutdown", "timed out", "full"];

/** Milliseconds between tries: while the server is away, and while it refuses the player. */
const outagePause = 1000;
const refusalPause = 5000;

/**
 * Joins a server, as `connect` does, and looks after the connection for the life of the page.
 *
 * It shows the player how the connection is. It keeps trying until the player is admitted, so it never rejects for the server's
 * sake. After a reload, the page is the same player. When the server has been away and is back, it reloads the page.
 */
export async function join<G extends Game = AnyGame>(server?: string | Dialer, options: JoinOptions = {}): Promise<Client<G>> {
	const { show = showBanner, key = tabKey() } = options;
	let latest: Client<G> | undefined;
	let hidden = false;
	const dial = () => {
		latest = new Client<G>(server, { ...options, key });
		return latest.ready();
	};
	addEventListener("pagehide", () => {
		hidden = true;
		latest?.stepAway();
	});
	// The browser has kept the page to go back to, but its session is over.
	addEventListener("pageshow", (event) => event.persisted && location.reload());

	show({ state: "connecting" });
	const client = await admission(dial, show);
	show({ state: "connected" });
	client.onState((state) => {
		if (state !== "ended") show({ state });
		else if (!hidden && client.ended && client.ended.cause !== "left") void comeBack(dial, client.ended, show);
	});
	return client;
}

/** Tries until the player is admitted. */
async function admission<C>(dial: () => Promise<C>, show: Show): Promise<C> {
	for (let tries = 1; ; tries++) {
		const attempt = dial(); // a mistake in the options throws here, and is the caller's
		try {
			return await attempt;
		} catch (failure) {
			const ended = failure as Ended;
			// Only a newer page can do better. The first try is not followed by one, or that could go on for ever.
			if (ended.cause === "mismatch" && tries > 1) await reload();
			await pauseAfter(ended, show);
		}
	}
}

/** Waits until the server answers again, and then starts the page anew. That leaves nothing of the old world behind. */
async function comeBack(dial: () => Promise<unknown>, cause: Ended, show: Show): Promise<void> {
	for (let ended = cause; ; ) {
		await pauseAfter(ended, show);
		const failure = await dial().then(
			() => undefined,
			(failure: Ended) => failure,
		);
		if (!failure || !outages.includes(failure.cause)) await reload();
		// The first cause says more than that the server cannot be reached.
		if (failure && (failure.cause !== "unreachable" || !outages.includes(ended.cause))) ended = failure;
	}
}

function pauseAfter(ended: Ended, show: Show): Promise<void> {
	return new Promise((retry) => {
		const pause = outages.includes(ended.cause) ? outagePause : ended.cause === "refused" ? refusalPause : 0;
		if (pause === 0) return show({ state: "stopped", ended, retry: () => retry() });
		show({ state: "waiting", ended });
		// Chance keeps the players of a server that has restarted from all coming at once.
		setTimeout(retry, pause * (0.75 + Math.random() / 2));
	});
}

/** It returns only if the page cannot be had for now, where a reload would lead to the browser's error page. */
async function reload(): Promise<void> {
	const page = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
	if (!page?.ok) return;
	location.reload();
	await new Promise(() => {});
}
