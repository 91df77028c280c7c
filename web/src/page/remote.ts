/** How a replay stands; see docs/reference/replay.md. Times are in seconds. */
export interface ReplayStatus {
	time: number;
	length: number;
	speed: number;
	paused: boolean;
	ended: boolean;
	cut: boolean;
	damage: string[];
	/** How many entities the server leaves out, for all viewers together, to keep up. */
	omitted: number;
}

export type Controls = Partial<Pick<ReplayStatus, "time" | "speed" | "paused">>;

const pollInterval = 200;

/** The controls of a replay, which every viewer shares. One request is under way at a time, so they apply in order. */
export class Remote {
	/** The latest answer, with what has been asked for since. */
	status: ReplayStatus | undefined;
	/** Whether the last request got an answer. */
	reached = false;
	/** When the position last jumped, by this viewer's doing or another's. */
	jumped = -Infinity;
	private wanted: Controls | undefined;
	private busy = false;
	private asked = -Infinity;
	/** When the status had its time. */
	private stamped = 0;

	constructor(private readonly url: string) {}

	/** The position by now. At a high speed, that of the latest answer is seconds behind. */
	get time(): number {
		const { status } = this;
		if (!status) return 0;
		const running = this.reached && !status.paused && !status.ended;
		const seconds = running ? Math.min(performance.now() - this.stamped, 5 * pollInterval) / 1000 : 0;
		return Math.min(status.time + status.speed * seconds, status.length);
	}

	set(controls: Controls): void {
		this.wanted = { ...this.wanted, ...controls };
		if (this.status) Object.assign(this.status, { time: this.time }, controls);
		this.stamped = performance.now();
		void this.ask();
	}

	/** Asks again, if that is due. */
	poll(): void {
		if (performance.now() - this.asked >= pollInterval) void this.ask();
	}

	private async ask(): Promise<void> {
		if (this.busy) return;
		const { wanted } = this;
		this.busy = true;
		this.wanted = undefined;
		this.asked = performance.now();
		try {
			const answer = await fetch(this.url, wanted && { method: "POST", body: JSON.stringify(wanted) });
			const status: ReplayStatus = await answer.json();
			const surprise = Math.abs(status.time - this.time);
			if (wanted?.time !== undefined || surprise > 1 + status.speed / 2) this.jumped = performance.now();
			this.stamped = performance.now();
			this.reached = true;
			this.status = Object.assign(status, this.wanted);
		} catch {
			this.reached = false;
		}
		this.busy = false;
		if (this.wanted) await this.ask();
	}
}
