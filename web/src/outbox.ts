import { writeChecked } from "./hero/inputs.js";
import { equal } from "./leg.js";
import type { Mirror } from "./mirror/mirror.js";
import { maxBacklog, type Session } from "./net/session.js";
import { type Reader, Writer } from "./wire/bits.js";
import type { Welcome } from "./wire/welcome.js";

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
	private readonly writer = new Writer();
	private commands = 0;
	/** The latest commands are kept until the world has dealt with them, since a stream ends with its connection. */
	private readonly kept: Uint8Array[] = [];
	private keptBytes = 0;
	/** Only the latest camera matters, so it waits for the end of the frame. */
	private readonly camera = new Float64Array(6);
	private readonly sentCamera = new Float64Array(6);
	private cameraDue = false;
	private looked = false;
	private nextCamera = 0;

	constructor(private readonly session: Session) {}

	join(fingerprint = "0".repeat(16), payload: string | Uint8Array = ""): void {
		if (!/^[\da-f]{16}$/i.test(fingerprint)) throw new RangeError("a fingerprint must be 16 hex digits");
		const w = this.writer.reset().bits(5, 8);
		for (let i = 0; i < 16; i += 2) w.bits(Number.parseInt(fingerprint.slice(i, i + 2), 16), 8);
		this.session.sender.write(w.bytes(typeof payload === "string" ? new TextEncoder().encode(payload) : payload));
	}

	command({ schema, maxCommand }: Welcome, name: string, value: unknown): number {
		const { sender } = this.session;
		const type = schema.find(name, "command");
		const w = writeChecked(this.writer.reset().bits(7, 8).uint(type.index, 3), type, value);
		if (w.length > maxCommand)
			throw new RangeError(`this ${name} takes ${w.length} bytes, and the server's limit is ${maxCommand}`);
		if (this.keptBytes + w.length > maxBacklog) throw new RangeError("too many commands are waiting for the server");
		sender.write(w);
		this.session.commandsInFlight = true;
		this.kept.push(w.data.slice(0, w.length));
		this.keptBytes += w.length;
		return ++this.commands;
	}

	/**
	 * Whether a goodbye now could lose a command. On a reliable connection it is enough to have sent them, which lets a page
	 * that is being left say goodbye at once.
	 */
	get undelivered(): boolean {
		const { greeted, conn, sender, commandsInFlight } = this.session;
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

	/** Begins a new stream with all that the server needs in order to carry on. */
	restart(mirror: Mirror): void {
		const { writer: w, kept } = this;
		const { sender } = this.session;
		w.reset().bits(10, 8);
		for (const number of mirror.list()) {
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
