import { Alarm } from "./alarm.js";
import { Hero } from "./hero/hero.js";
import { Inputs } from "./hero/inputs.js";
import type { State } from "./hooks.js";
import type { Mirror } from "./mirror/mirror.js";
import { Clock } from "./net/clock.js";
import { Ended, malformed } from "./net/ended.js";
import type { Handshake } from "./net/handshake.js";
import { FRAME } from "./net/rest.js";
import { Session } from "./net/session.js";
import type { Dialer } from "./net/transport.js";
import { Outbox } from "./outbox.js";
import { Reader, unzigzag } from "./wire/bits.js";
import type { Welcome } from "./wire/welcome.js";
import type { World } from "./world.js";

const PONG = 3;
const REFUSAL = 4;
const HERO = 9;
const CONFIRM = 12;

/** After so many microseconds without a frame, the client updates itself. */
const unattended = 1e6;

/**
 * Decides what runs when. The session answers the server as packets arrive, with or without frames. The world changes
 * only in a frame: the game's or, when those have stopped, one of the client's own.
 */
export class Engine {
	readonly session: Session;
	readonly outbox: Outbox;
	readonly clock = new Clock();
	state: State = "connecting";
	/** The microseconds from the epoch to this turn. */
	local = 0;
	private hero: Hero | undefined;
	private readonly epoch: number;
	private readonly reader = new Reader();
	private readonly refusals: [number, string][] = [];
	private busy = false;
	private closed = false;
	private alarm: Alarm | undefined;

	constructor(
		private readonly world: World,
		dialer: Dialer,
		handshake: Handshake,
		timeout: number,
		private readonly readClock: () => number,
	) {
		this.epoch = readClock();
		this.session = new Session(
			dialer,
			handshake,
			1000 * timeout,
			() => this.wake(),
			() => this.outbox.restart(world.admitted()),
		);
		this.outbox = new Outbox(this.session);
	}

	/** The last frame has been run, after the end of the session, and nothing is left to deliver. */
	private get over(): boolean {
		return this.state === "ended" && !this.session.closing;
	}

	/** Is called by the transport and by the alarm. */
	wake(): void {
		if (!this.busy && !this.over) this.turn(this.readClock(), false);
	}

	update(now: number): void {
		if (this.busy) throw new Error("update was called from one of its own callbacks");
		if (!(Math.abs(now) < Infinity && now < this.readClock() + 1000)) {
			throw new RangeError(`update takes milliseconds of performance.now() or options.clock, and ${now} is not`);
		}
		if (!this.over) this.turn(now, true);
	}

	close(text: string): void {
		if (this.session.ended) return;
		const { busy } = this;
		this.busy = this.closed = true;
		this.session.close(1000 * (this.readClock() - this.epoch), text);
		this.finishClosing();
		this.busy = busy;
		this.wake();
	}

	/** Says goodbye once the commands are safe, since a server reads nothing that a goodbye has overtaken. */
	private finishClosing(): void {
		const { session } = this;
		if (this.outbox.undelivered) session.send();
		if (!this.outbox.undelivered || session.now > session.closeDeadline) session.end(session.ended as Ended);
	}

	/** Returns what makes inputs and predicts, which needs the schema. */
	player(): Hero {
		const { welcome } = this.world.admitted();
		this.hero ??= new Hero(this.world, welcome, new Inputs(this.session, welcome, this.world.smoother.clock));
		return this.hero;
	}

	private turn(now: number, attended: boolean): void {
		const { session, world } = this;
		this.local = Math.round(1000 * (now - this.epoch));
		this.busy = true;
		try {
			session.now = Math.max(session.now, this.local);
			session.receive();
			if (session.welcome && !world.mirror) this.admit(session.welcome);
			// The server takes all that was acknowledged as had, so that must be applied before the next connection.
			const due = attended || this.local - this.clock.local > unattended || session.inbox.full || !session.conn;
			if (due && !this.closed) this.frame(attended);
			if (session.closing) this.finishClosing();
			else if (attended || !session.hasty) session.send();
			// A callback may close the client.
			while (this.noteState());
		} finally {
			this.busy = false;
		}
		if (this.over) this.alarm?.stop();
		else this.alarm ??= new Alarm(() => this.wake());
		world.hooks.rethrow();
	}

	private noteState(): boolean {
		const { ended, greeted } = this.session;
		const state = ended ? "ended" : !this.world.mirror ? "connecting" : greeted ? "connected" : "reconnecting";
		if (state === this.state) return false;
		this.state = state;
		if (ended) this.outbox.answer(Infinity, ended.message);
		this.world.hooks.state.call(state);
		return true;
	}

	private admit(welcome: Welcome): void {
		const { session, world } = this;
		try {
			world.admit(welcome);
			this.outbox.release(welcome);
		} catch (fault) {
			session.fail(fault instanceof RangeError ? new Ended("mismatch", fault.message) : fault);
		}
	}

	private frame(attended: boolean): void {
		const { session, world, clock } = this;
		const { mirror } = world;
		clock.advance(this);
		if (mirror) {
			const hero = this.player();
			this.drain(mirror);
			if (!clock.running) clock.advance(this);
			const real = clock.running ? clock.shown / 1e6 : Math.max(mirror.newest, 0) / mirror.welcome.tickRate;
			world.smoother.clock.real = Math.max(real, world.real);
			// A stream that rests stands for empty frames that keep arriving, until its next is due.
			if (session.restSpan) mirror.expectNews(real - Math.max(0, session.now - session.restEnd) / 1e6);
			world.advance();
			try {
				mirror.showPlans();
				if (clock.running && mirror.welcome.catalog.input) hero.play(mirror.newest, attended);
			} catch (fault) {
				session.fail(fault);
			}
			mirror.dispatch();
			hero.relocate();
			if (this.refusals.length) for (const [command, text] of this.refusals.splice(0)) world.hooks.refusal.call(command, text);
			world.smoother.draw(world);
			const { stores } = mirror.values;
			for (let i = 0; i < stores.length; i++) stores[i].ease(world);
			hero.inputs.send();
		}
		this.outbox.flush();
	}

	private drain(mirror: Mirror): void {
		const { inbox } = this.session;
		while (inbox.open(this.reader)) {
			try {
				this.read(this.reader, mirror);
			} catch (fault) {
				// A fault in an early message is found again in its turn.
				if (inbox.early) continue;
				this.session.fail(fault);
				inbox.clear();
			}
		}
	}

	private refuse(command: number, text: string): void {
		const { outbox } = this;
		if (!outbox.questions.has(command)) this.refusals.push([command, text]);
		outbox.answer(command - 1, "");
		outbox.answer(command, text || "refused");
	}

	private read(r: Reader, mirror: Mirror): void {
		const { clock } = this;
		const { reading } = clock;
		const { inbox } = this.session;
		const head = r.data[r.pos >> 3];
		if ((head & 15) === FRAME) {
			// A packet may have arrived since the time that this frame stands for.
			mirror.moment.at = clock.running ? (clock.shown - Math.max(clock.local - inbox.arrival, 0)) / 1e6 : 0;
			if (inbox.early) mirror.preview(r);
			else mirror.apply(r);
			reading.offset = (1e6 * mirror.newest) / mirror.welcome.tickRate - inbox.latest;
			reading.local = inbox.latest;
			if (mirror.newest >= 0) clock.atLeast();
			return;
		}
		r.skip(8);
		r.maxWeight = Infinity;
		if (head === HERO) this.player().hear(r);
		else if (inbox.early) return;
		else if (head === REFUSAL) this.refuse(this.outbox.confirm(r), r.words());
		else if (head === CONFIRM) this.outbox.answer(this.outbox.confirm(r), "");
		else if (head !== PONG) malformed(`a message begins with ${head}`);
		else {
			reading.offset = unzigzag(r.uvarint(2 ** 53));
			reading.local = inbox.arrival;
			if (r.left) malformed("a pong is too long");
			clock.atMost();
		}
	}
}
