/** How a replay stands; see docs/reference/replay.md. Times are in seconds. */
export interface Status {
	time: number;
	length: number;
	speed: number;
	paused: boolean;
	ended: boolean;
	cut: boolean;
	damage: string[];
}

export type Controls = Partial<Pick<Status, "time" | "speed" | "paused">>;

const pollInterval = 200;

/** The controls of a replay, which every viewer shares. One request is under way at a time, so they apply in order. */
export class Remote {
	/** The latest answer, with what has been asked for since. */
	status: Status | undefined;
	/** When the position last jumped, by this viewer's doing or another's. */
	jumped = -Infinity;
	private wanted: Controls | undefined;
	private busy = false;
	private asked = -Infinity;

	set(controls: Controls): void {
		this.wanted = { ...this.wanted, ...controls };
		if (this.status) Object.assign(this.status, controls);
		void this.ask();
	}

	/** Asks again, if that is due. */
	poll(): void {
		if (performance.now() - this.asked >= pollInterval) void this.ask();
	}

	private async ask(): Promise<void> {
		if (this.busy) return;
		const { wanted, asked } = this;
		this.busy = true;
		this.wanted = undefined;
		this.asked = performance.now();
		try {
			const answer = await fetch("replay", wanted && { method: "POST", body: JSON.stringify(wanted) });
			const status: Status = await answer.json();
			const passed = status.time - (this.status?.time ?? 0);
			const most = 1 + (status.speed * (performance.now() - asked)) / 1000;
			if (wanted?.time !== undefined || passed < 0 || passed > most) this.jumped = performance.now();
			this.status = Object.assign(status, this.wanted);
		} catch {
			// The header says that the server is out of reach, and the next answer puts the bar right.
		}
		this.busy = false;
		if (this.wanted) await this.ask();
	}
}
