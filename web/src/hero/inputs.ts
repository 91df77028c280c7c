import type { Type } from "../adapt/catalog.js";
import { malformed } from "../net/ended.js";
import type { GameTime } from "../net/gametime.js";
import type { Session } from "../net/session.js";
import type { Conn } from "../net/transport.js";
import { Writer } from "../wire/bits.js";
import { ticks, type Welcome } from "../wire/welcome.js";

/** What was on screen: the game's time and the delays in milliseconds, and the latest tick that had arrived. */
interface Screen {
	shown: number;
	heard: number;
	late: number;
	lag: number;
}

interface Input extends Screen {
	value: Uint8Array;
	/** The local time, in microseconds. */
	made: number;
}

const maxSingle = 8;
const empty = new Uint8Array();

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
	return a === b || (a.length === b.length && a.every((byte, i) => byte === b[i]));
}

/** Writes a type's fields in the page's own schema. A value outside its declared range is an error. */
export function writeChecked(w: Writer, type: Type, value: unknown): Writer {
	type.own.shape.form.write(w, value);
	if (w.flaw) throw new RangeError(type.name + w.flaw);
	return w;
}

/** Writes a packet of consecutive inputs, the last of which has a number. */
export function writeInputs(w: Writer, last: number, inputs: Omit<Input, "made">[]): Writer {
	const newest = inputs.at(-1);
	w.reset().bits(0x49, 8).uvarint(last);
	w.uvarint(newest?.late ?? 0).uvarint(newest?.lag ?? 0);
	inputs.forEach(({ shown, heard, value }, i) => {
		const before = i ? inputs[i - 1] : { shown: 0, heard: 0, value: empty };
		w.varint(shown - before.shown).varint(heard - before.heard);
		if (sameBytes(value, before.value)) w.bits(0, 8);
		else w.uvarint(value.length).bytes(value);
	});
	return w;
}

/** Turns the player's controls into one input a tick, and sends each until it is answered. */
export class Inputs {
	readonly screen: Screen = { shown: 0, heard: 0, late: 0, lag: 0 };
	/** The inputs that are not answered. They end with the number `newest`. */
	readonly pending: Input[] = [];
	private newest = 0;
	private held: Uint8Array | undefined;
	private readonly single: Input[] = [];
	/** Those up to `sent` went out on `sentOn`, the last of them at `sentAt`. */
	private sent = 0;
	private sentOn: Conn | undefined;
	private sentAt = 0;
	private readonly writer = new Writer();
	/** An input is not worth sending after so many seconds. At a slow tick rate, one has too few packets to get it through. */
	private readonly life: number;

	constructor(
		private readonly session: Session,
		private readonly welcome: Welcome,
		private readonly clock: GameTime,
	) {
		this.life = Math.max(1, 5 / welcome.tickRate);
	}

	/** Returns how many inputs so many real seconds have at the present speed, or at normal speed if that is more. */
	ticksIn(seconds: number): number {
		return ticks(this.welcome, seconds) * Math.ceil(Math.max(this.clock.latest.speed, 1));
	}

	private stale(input: Input): boolean {
		return this.session.now - input.made > 1e6 * this.life;
	}

	/** Returns an input in the server's schema, if that has it. */
	private encode(input: unknown): Writer | undefined {
		const type = this.welcome.catalog.input;
		if (!type) throw new RangeError("the schema has no input");
		const w = writeChecked(this.writer.reset(), type, input);
		if (type.form !== type.own.shape.form) type.form.write(w.reset(), input);
		return type.sent && w;
	}

	hold(input: unknown): void {
		const w = this.encode(input);
		if (w && !(this.held && w.holds(this.held))) this.held = w.take();
	}

	once(input: unknown): void {
		const value = this.encode(input)?.take();
		if (!value) return;
		if (this.single.length === maxSingle) throw new RangeError(`${maxSingle} inputs are waiting for their ticks already`);
		this.single.push({ ...this.screen, value, made: this.session.now });
	}

	dropStale(): void {
		while (this.single.length && this.stale(this.single[0])) this.single.shift();
	}

	/** Returns the value that the next tick would take, if any. */
	next(): Uint8Array | undefined {
		if (this.pending.length >= this.ticksIn(2 * this.life)) return undefined;
		return this.single.length ? this.single[0].value : this.held;
	}

	/** Makes a tick's input, if there is one, and returns its value. */
	make(): Uint8Array | undefined {
		const value = this.next();
		if (!value) return undefined;
		this.pending.push({ ...(this.single.shift() ?? this.screen), value, made: this.session.now });
		this.newest++;
		return value;
	}

	/** Forgets the inputs up to a number. */
	answered(number: number): void {
		const open = this.newest - number;
		if (open < 0 || open > this.pending.length) malformed(`the server answers input ${number}, which is not open`);
		this.pending.splice(0, this.pending.length - open);
	}

	/** Sends a packet when there is a new input. Where packets can be lost, each repeats those not yet answered. */
	send(): void {
		const { pending, session, writer } = this;
		const { conn } = session;
		if (!pending.length || !conn || !session.greeted) return;
		const unsent = this.sentOn === conn ? Math.min(this.newest - this.sent, pending.length) : pending.length;
		// A server that is paused answers none, however often they go.
		const hopeless = this.clock.latest.speed === 0 && this.stale(pending[pending.length - 1]);
		if (!unsent && (conn.reliable || hopeless || session.now - this.sentAt < Math.min(2e6 / this.welcome.tickRate, 1e5))) return;
		let from = Math.max(0, pending.length - 64, conn.reliable ? pending.length - unsent : 0);
		while (from < pending.length && this.stale(pending[from])) from++;
		while (writeInputs(writer, this.newest, pending.slice(from)).length > conn.maxPayload && from < pending.length) from++;
		// So the hero waits, if no answer comes.
		session.endRest();
		if (!session.transmit(writer)) return;
		this.sent = this.newest;
		this.sentOn = conn;
		this.sentAt = session.now;
	}
}
