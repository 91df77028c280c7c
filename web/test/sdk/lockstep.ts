import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

interface Reply {
	Packets: string[];
	Closed: boolean;
	Time: number;
	Truth?: Record<number, { X: number; Y: number }>;
}

/** A crowd on a real Go server that steps only when told to, behind a class that stands in for WebSocket. */
export function lockstep(program: string, crowd: number) {
	const child = spawn(program, ["--crowd", `${crowd}`], { stdio: ["pipe", "pipe", "inherit"] });
	const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
	let socket: WebSocket | undefined;
	let silent = false;

	class WebSocket extends EventTarget {
		binaryType = "blob";
		readyState = 0;
		bufferedAmount = 0;
		readonly outgoing: string[] = [];

		constructor() {
			super();
			socket = this;
		}

		send(data: Uint8Array): void {
			this.outgoing.push(Buffer.from(data).toString("base64"));
		}

		close(): void {
			if (this.readyState === 3) return;
			this.readyState = 3;
			queueMicrotask(() => this.dispatchEvent(new Event("close")));
		}
	}

	return {
		WebSocket,
		/** Breaks the connection. */
		cut: () => socket?.close(),
		/** Has the link carry nothing, with no word to either end. A connection that has met the silence never recovers. */
		setSilent(value: boolean): void {
			silent = value;
		},
		stop: () => child.stdin.end(),
		/** Runs the server for 50 ms, and delivers what it sent. */
		async tick(truth = false): Promise<Reply> {
			if (silent) socket = undefined;
			const current = socket;
			const dial = current?.readyState === 0;
			if (current && dial) {
				current.readyState = 1;
				current.dispatchEvent(new Event("open"));
			}
			child.stdin.write(`${JSON.stringify({ Dial: dial, Packets: current?.outgoing.splice(0), Truth: truth })}\n`);
			const reply: Reply = JSON.parse((await lines.next()).value);
			for (const packet of reply.Packets) {
				const data = new Uint8Array(Buffer.from(packet, "base64")).buffer;
				if (current?.readyState === 1) current.dispatchEvent(new MessageEvent("message", { data }));
			}
			if (reply.Closed) current?.close();
			return reply;
		},
	};
}
