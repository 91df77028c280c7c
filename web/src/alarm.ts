const intervalMs = 100;

/**
 * Calls a function ten times a second, or once a second in a hidden tab.
 *
 * Chrome runs a hidden tab's timer only once a minute if it is the fifth or later in a chain, each set by the one before.
 * A server gives up a silent player sooner than that. So each timer is set again from a message, which ends the chain.
 */
export class Alarm {
	private readonly channel = new MessageChannel();
	private timer: ReturnType<typeof setTimeout> | undefined;

	constructor(private readonly wake: () => void) {
		this.channel.port1.onmessage = () => this.set();
		this.set();
	}

	stop(): void {
		clearTimeout(this.timer);
		this.channel.port1.onmessage = null;
		this.channel.port1.close();
	}

	private set(): void {
		clearTimeout(this.timer);
		this.timer = setTimeout(() => this.ring(), intervalMs);
	}

	private ring(): void {
		// The message replaces this timer. It is set for a game's tests, whose fake timers may run with no turn for messages.
		this.set();
		this.channel.port2.postMessage(0);
		this.wake();
	}
}
