import type { Catalog, Type } from "./adapt/catalog.js";
import { writeChecked } from "./hero/inputs.js";
import { equal } from "./leg.js";
import type { Mirror } from "./mirror/mirror.js";
import { maxBacklog, type Session } from "./net/session.js";
import { Reader, Writer } from "./wire/bits.js";
import type { Welcome } from "./wire/welcome.js";

const COMMAND = 7;

/** Where a client would like to look: a circle, or a rectangle with a radius round it. A number that is left out is 0. */
export interface Camera {
	x: number;
	y: number;
	radius?: number;
	halfWidth?: number;
	halfHeight?: number;
	/** The game's units per pixel, which choose the band. */
	resolution?: number;
}

/** What the game asks to send. */
export class Outbox {
	/** Those who wait for the answers to commands, in order of number. */
	readonly questions = new Map<number, (refusal: string) => void>();
	private readonly writer = new Writer();
	private commands = 0;
	/** The latest commands are kept until the world has dealt with them, since a stream ends with its connection. */
	private readonly kept: Uint8Array[] = [];
	/** These wait for the welcome, since they must go in the server's schema. Their fields are in the page's. */
	private readonly early: { name: string; fields: Uint8Array }[] = [];
	/** The bytes of both. */
	private keptBytes = 0;
	/** Only the latest camera matters, so it waits for the end of the frame. */
	private readonly camera = new Float64Array(6);
	private readonly sentCamera = new Float64Array(6);
	private cameraDue = false;
	private looked = false;
	private nextCamera = 0;

	constructor(private readonly session: Session) {}

	/** Sends a command, and returns its number. */
	command({ catalog, maxCommand }: Welcome, name: string, value: unknown): number {
		const type = catalog.find(name, "command");
		writeChecked(this.writer.reset(), type, value);
		const w = this.encode(catalog, type, value);
		if (w.length > maxCommand)
			throw new RangeError(`this ${name} takes ${w.length} bytes, and the server's limit is ${maxCommand}`);
		this.checkBacklog(w.length);
		this.dispatch(w);
		return ++this.commands;
	}

	/** Keeps a command of the page's own types until the welcome, and returns its number. */
	earlyCommand(own: Catalog, name: string, value: unknown): number {
		const fields = writeChecked(this.writer.reset(), own.find(name, "command"), value).take();
		this.checkBacklog(1 + fields.length);
		this.early.push({ name, fields });
		this.keptBytes += 1 + fields.length;
		return ++this.commands;
	}

	/** Sends the commands that have waited for the welcome. */
	release({ catalog, maxCommand }: Welcome): void {
		for (const { name, fields } of this.early.splice(0)) {
			const type = catalog.find(name, "command");
			const w = this.encode(catalog, type, type.own.shape.form.read(new Reader().reset(fields)));
			this.keptBytes -= 1 + fields.length;
			// One that is too large would end the session. An empty one keeps its number, and is only refused.
			this.dispatch(w.length > maxCommand ? w.reset().bits(COMMAND, 8) : w);
		}
	}

	private checkBacklog(bytes: number): void {
		if (this.keptBytes + bytes > maxBacklog) throw new RangeError("too many commands are waiting for the server");
	}

	/** Writes the message for a sound value, in the server's schema. */
	private encode({ served, clamps }: Catalog, type: Type, value: unknown): Writer {
		const w = this.writer.reset().bits(COMMAND, 8);
		if (!type.sent) {
			// The server refuses it in its turn, by this name.
			const name = new TextEncoder().encode(type.name);
			return w.uint(served.length, 3).uint(name.length, 3).bytes(name);
		}
		const before = clamps.count;
		type.form.write(w.uint(type.sent.index, 3), value);
		return w.bits(clamps.count > before ? 1 : 0, 1);
	}

	private dispatch(message: Writer): void {
		this.session.sender.write(message);
		this.session.commandsInFlight = true;
		this.kept.push(message.take());
		this.keptBytes += message.length;
	}

	/**
	 * Whether a goodbye now could lose a command. On a reliable connection it is enough to have sent them, which lets a page
	 * that is being left say goodbye at once.
	 */
	get undelivered(): boolean {
		const { greeted, conn, sender, commandsInFlight } = this.session;
		if (this.early.length) return true;
		if (!greeted) return commandsInFlight || this.kept.length > 0;
		return commandsInFlight && !(conn?.reliable && sender.flushed);
	}

	/** Reads and returns the number of a command, up to which the world has dealt with them all. */
	confirm(r: Reader): number {
		const { kept } = this;
		const number = r.uvarint(2 ** 53);
		for (const command of kept.splice(0, kept.length - this.commands + number)) this.keptBytes -= command.length;
		return number;
	}

	/** Answers the questions up to a command. */
	answer(upTo: number, refusal: string): void {
		for (const [command, answer] of this.questions) {
			if (command > upTo) return;
			this.questions.delete(command);
			answer(refusal);
		}
	}

	/** Begins a new stream with all that the server needs in order to carry on. */
	restart(mirror: Mirror): void {
		const { writer: w, kept } = this;
		const { sender } = this.session;
		w.reset().bits(10, 8);
		for (const number of mirror.restart()) {
			if (w.uvarint(number).length <= 1019) continue;
			sender.write(w);
			w.reset().bits(10, 8);
		}
		sender.write(w);
		w.reset().bits(11, 8);
		w.uvarint(mirror.whole + 1).uvarint(this.commands - kept.length);
		sender.write(w);
		for (const command of kept) sender.write(w.reset().bytes(command));
		this.session.commandsInFlight = kept.length > 0;
		this.cameraDue ||= this.looked;
		this.looked = false;
	}

	look({ x, y, halfWidth = 0, halfHeight = 0, radius = 0, resolution = 0 }: Camera): void {
		const { camera } = this;
		const size = Math.max(Math.abs(x), Math.abs(y), halfWidth, halfHeight);
		if (!(size <= 1e18 && Math.min(halfWidth, halfHeight, radius, resolution) >= 0)) {
			throw new RangeError("a camera needs a finite x and y, and sizes that are not negative");
		}
		camera[0] = x;
		camera[1] = y;
		camera[2] = halfWidth;
		camera[3] = halfHeight;
		camera[4] = radius;
		camera[5] = resolution;
		this.cameraDue = !this.looked || !equal(camera, 0, this.sentCamera, 0, 6);
	}

	/** Sends the camera, at most ten times a second. */
	flush(): void {
		const { session } = this;
		const { greeted, sender } = session;
		if (!this.cameraDue || session.now < this.nextCamera || (!greeted && this.looked) || sender.backlog > maxBacklog) return;
		const w = this.writer.reset().bits(8, 8);
		for (const number of this.camera) w.float(number, 64);
		sender.write(w);
		this.sentCamera.set(this.camera);
		this.cameraDue = false;
		this.looked = true;
		this.nextCamera = session.now + 100e3;
	}
}
