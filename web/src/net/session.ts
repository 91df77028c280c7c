import { copyBytes, Reader, Writer } from "../wire/bits.js";
import type { Welcome } from "../wire/welcome.js";
import { causes, Ended, malformed } from "./ended.js";
import type { Handshake } from "./handshake.js";
import { Inbox } from "./inbox.js";
import { type Deliver, Receiver } from "./receiver.js";
import { FRAME, REST, readRestSpan } from "./rest.js";
import { Sender } from "./sender.js";
import type { Conn, Dialer, Packet } from "./transport.js";

const BYE = 0x42;
const RESTART = 0x52;
/** In the size of the match's name, it says that a hello has a key in the place of a token. */
const KEYED = 0x80;
const hello = [0x44, 0x4e, 0x4c, 0x4e, 2, 0];

/** How many bytes may wait for the server. */
export const maxBacklog = 4 << 20;

/** Keeps the stream to the server going, over as many connections as it takes. Times are in microseconds. */
export class Session {
	sender: Sender = new Sender(this);
	readonly inbox = new Inbox();
	welcome: Welcome | undefined;
	ended: Ended | undefined;
	/** There is none between connections. `greeted` says that the server has answered on it. */
	conn: Conn | undefined;
	greeted = false;
	/** The stream may hold a command that has not been acknowledged. */
	commandsInFlight = false;
	/** It lasts from `close`, which sets `ended`, until the last commands are delivered or the deadline has come. */
	closing = false;
	closeDeadline = 0;
	bytesReceived = 0;
	bytesSent = 0;
	resumes = 0;
	now = 0;
	/** When the packet being read arrived, and the latest arrival. */
	arrival = 0;
	latest = 0;
	/** While the stream rests, the longest pause between frames, and when the next is due. Otherwise the span is 0. */
	restSpan = 0;
	restEnd = 0;
	private readonly deliver: Deliver = (data, from, to, early) => {
		if (this.welcome) this.take(data, from, to, early);
		else if (!early) this.welcome = this.handshake.take(data.subarray(from, to), this.sender);
	};
	private receiver: Receiver = new Receiver(this, this.deliver);
	private readonly reader = new Reader();
	private readonly writer = new Writer();
	/** Packets are cut from this. A transport may keep them, so no part is used twice. */
	private block = new Uint8Array();
	private cut = 0;
	/** The connections lost since one was answered, the first of them at `lost`. */
	private failures = 0;
	private lost = 0;
	private dialledAt = 0;
	private heard = 0;
	private sentAt = 0;
	private nextDial = 0;
	private nextHello = 0;
	private nextPing = 0;
	private pings = 0;
	private build = 0;
	private match: Uint8Array = new Uint8Array();
	private ticket: Uint8Array = new Uint8Array();
	private key: Uint8Array | undefined;

	constructor(
		private readonly dialer: Dialer,
		readonly handshake: Handshake,
		private readonly timeout: number,
		private readonly wake: () => void,
		/** Writes the first messages of a new stream. */
		private readonly restart: () => void,
	) {}

	/** Sets what the hellos say. */
	introduce(build: number, match: string, ticket: string, key?: Uint8Array): void {
		if (build !== build >>> 0) throw new RangeError(`options.build is ${build}, but must be a whole number from 0 to 2³² − 1`);
		if (key && key.length !== 16) throw new RangeError(`options.key has ${key.length} bytes, but must have 16`);
		this.key = key?.slice();
		this.build = build;
		this.match = encode("match", match, 64);
		this.ticket = encode("ticket", ticket, 1000);
	}

	private writeHello(w: Writer): Writer {
		const { match, welcome } = this;
		const ticket = welcome ? [] : this.ticket;
		const size = match.length + (this.key && !welcome ? KEYED : 0);
		w.reset().bytes(hello);
		w.bytes(welcome?.token ?? this.key ?? new Uint8Array(16)).bits(this.build, 32);
		return size || ticket.length ? w.bits(size, 8).bytes(match).bytes(ticket) : w;
	}

	/** Puts what has arrived in the inbox. */
	receive(): void {
		// A window's worth of segments is the most that an honest server can have under way.
		for (let i = 0; i < 4096 && this.conn && !this.inbox.full; i++) {
			const packet = this.conn.receive();
			if (!packet) break;
			if (packet instanceof Error) {
				this.drop(packet.message);
				return;
			}
			try {
				this.read(packet);
			} catch (fault) {
				this.fail(fault);
			}
		}
		if (!this.sender.backlog) this.commandsInFlight = false;
		if (this.conn && this.now - this.heard > this.timeout) this.drop(`no answer for ${this.timeout / 1e6} s`);
	}

	private read({ data: packet, waited }: Packet): void {
		this.arrival = Math.max(0, this.now - Math.round(1000 * (waited ?? 0)));
		this.bytesReceived += packet.length;
		if (!packet.length || packet.length > 65536) malformed("a packet must be 1 to 65,536 bytes, and not text");
		const r = this.reader.reset(packet);
		let head = r.bits(8);
		if (head === BYE && r.left) {
			this.hangUp();
			const ended = new Ended(causes[r.bits(8)] ?? "closed", r.words());
			if (ended.cause !== "full" || !this.welcome) throw ended;
			// The server still keeps the player's place, and may have room for the next connection.
			this.drop(ended.message);
			return;
		}
		if (head === RESTART && this.welcome) {
			if (this.greeted) return;
			this.sender = new Sender(this);
			this.receiver = new Receiver(this, this.deliver);
			this.restart();
			head = 0;
		}
		if (head && head < 0x80 && head >> 4 !== 1) malformed(`a packet begins with ${head}`);
		if (this.failures) this.resumes++;
		this.greeted = true;
		this.failures = 0;
		this.heard = this.now;
		this.latest = Math.max(this.latest, this.arrival);
		if (head >= 0x80) this.receiver.takeLone(r, head);
		else if (head) this.sender.readAck(r, head & 15);
		this.sender.heard = this.arrival;
		while (r.left) this.receiver.take(r);
	}

	/** Leaves a message for the next update. A rest is heeded at once, since its answer goes with the acknowledgement. */
	private take(data: Uint8Array, from: number, to: number, early: boolean): void {
		if (data[from] !== REST) {
			if (!early && (data[from] & 15) === FRAME) this.endRest();
			this.inbox.add(data, from, to, early, this);
		} else if (!early) {
			this.restSpan = readRestSpan(data, from, to);
			this.restEnd = this.arrival + this.restSpan;
			this.nextPing = 0;
		}
	}

	/** Goes back to expecting frames, and to pinging, at the usual rate. */
	endRest(): void {
		if (this.restSpan) this.restSpan = this.nextPing = 0;
	}

	private hangUp(): void {
		const { conn } = this;
		this.endRest();
		this.conn = undefined;
		this.greeted = false;
		conn?.close();
	}

	/** Gives up a connection, and the session if there is no more hope for it. */
	private drop(cause: string): void {
		this.hangUp();
		if (!this.failures) this.lost = this.now;
		this.nextDial = this.now + Math.min(100e3 * (2 ** this.failures++ - 1), 2e6);
		const grace = this.welcome?.graceMs;
		if (grace === undefined) this.end(new Ended("unreachable", cause));
		// The server may notice the loss a timeout later, and only then begin to count. Only an attempt that began after
		// that time is the last, so a page that was frozen tries again when it wakes.
		else if (!grace || this.dialledAt - this.lost > 1000 * grace + this.timeout) this.end(new Ended("timed out", cause));
	}

	/**
	 * Whether it is too soon to answer another datagram. A server limits the packets that it takes in a second, and sends
	 * again what goes unanswered.
	 */
	get hasty(): boolean {
		return this.conn?.reliable === false && this.now - this.sentAt < 5000;
	}

	/** Dials if need be, and sends what is due. */
	send(): void {
		const w = this.writer;
		if ((this.ended && !this.closing) || (!this.conn && this.now < this.nextDial)) return;
		const conn = this.conn ?? this.dial();
		if (!conn) return;
		if (!this.greeted && this.now >= this.nextHello) {
			this.transmit(this.writeHello(w));
			this.nextHello = conn.reliable ? Infinity : this.now + 100e3;
		}
		// The stream is over, and the server will ask for a new one.
		if (!this.greeted && this.welcome) return;
		// A ping that waited for the connection would count that wait as its trip.
		if (this.greeted && !this.closing && this.now >= this.nextPing && this.sender.backlog < maxBacklog) {
			this.sender.write(w.reset().bits(6, 8).varint(this.now));
			this.pings++;
			this.nextPing = this.now + this.pingInterval();
		}
		for (let next = 0, ranges = 0; ; ) {
			ranges = this.receiver.writeAck(w, ranges);
			const header = w.length;
			next = this.sender.fill(w, next, conn);
			if ((w.length === header && !this.receiver.ackDue(conn.reliable)) || !this.transmit(w)) return;
			if (!ranges) this.receiver.unacked = 0;
			this.sender.markSent();
		}
	}

	private pingInterval(): number {
		// Each rest message gets a ping. This one asks for a frame that is late, or that would come after the timeout.
		if (this.restSpan) return Math.min(1.5 * this.restSpan, this.timeout / 3);
		return this.pings < 20 ? 50e3 : 500e3;
	}

	private dial(): Conn | undefined {
		this.dialledAt = this.now;
		this.heard = this.nextHello = this.nextPing = this.now;
		this.pings = 0;
		try {
			this.conn = this.dialer.dial(this.wake);
		} catch (fault) {
			// As a browser does for ws: from an https: page.
			this.drop(textOf(fault));
		}
		return this.conn;
	}

	/** Sends a packet outside the stream, and returns whether there was room. */
	transmit(packet: Writer): boolean {
		const { length } = packet;
		if (this.cut + length > this.block.length) {
			this.block = new Uint8Array(Math.max(length, 4096));
			this.cut = 0;
		}
		copyBytes(packet.data, 0, length, this.block, this.cut);
		this.cut += length;
		// A view costs half as much as an array with a buffer of its own.
		if (!this.conn?.send(this.block.subarray(this.cut - length, this.cut))) return false;
		this.bytesSent += length;
		this.sentAt = this.now;
		return true;
	}

	/** Ends the session for an error in reading what the server sent. */
	fail(fault: unknown): void {
		this.end(fault instanceof Ended ? fault : new Ended("malformed", textOf(fault)));
	}

	/** Ends the session for the game, and leaves the stream 2 s to deliver its commands. */
	close(now: number, text: string): void {
		this.ended = new Ended("left", text);
		this.closing = true;
		this.closeDeadline = now + 2e6;
	}

	/** Closes the session for good, and tells the server if it can. The first cause stands. */
	end(ended: Ended): void {
		this.ended ??= ended;
		this.closing = false;
		const code = (causes as readonly string[]).indexOf(ended.cause);
		const bye = this.writer.reset().bytes([BYE, code]);
		bye.bytes(new TextEncoder().encode(ended.text.slice(0, 300)));
		for (let copies = this.conn?.reliable ? 1 : 3; copies > 0; copies--) this.transmit(bye);
		this.hangUp();
	}
}

function encode(option: string, text: string, limit: number): Uint8Array {
	const bytes = new TextEncoder().encode(text);
	if (bytes.length > limit) throw new RangeError(`options.${option} has ${bytes.length} bytes, above the limit of ${limit}`);
	return bytes;
}

function textOf(fault: unknown): string {
	return fault instanceof Error ? fault.message : String(fault);
}
