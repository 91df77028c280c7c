import { Client, type Dialer } from "dunlin";
import type { Spot } from "dunlin/page";
import { fingerprint, type Game } from "./game.gen.js";

/**
 * A second session that sees what the player may see, over a link without the simulated trouble.
 * Its true positions are the server's, to within the tolerance, while the player's own are late.
 */
export class Witness {
	client: Client<Game> | undefined;

	constructor(
		private readonly dialer: Dialer,
		private readonly ticket: string,
	) {}

	update(wanted: boolean, now: number, at: Spot): void {
		if (!wanted) {
			this.client?.close();
			this.client = undefined;
			return;
		}
		this.client ??= new Client<Game>(this.dialer, { fingerprint, payload: JSON.stringify({ witness: this.ticket }) });
		if (this.client.state === "ended") return;
		this.client.look({ x: at.x, y: at.y, radius: 120 });
		this.client.update(now);
	}
}
