import { Engine } from "./engine.js";
import { Entities } from "./entities.js";
import { type Fog, FogBuilder } from "./fog.js";
import type { AnyGame, Arguments, Fields, Game, Name } from "./game.js";
import type { Prediction, Step } from "./hero/hero.js";
import type { State } from "./hooks.js";
import type { Count } from "./mirror/overview.js";
import type { Ended } from "./net/ended.js";
import { Handshake } from "./net/handshake.js";
import type { Dialer } from "./net/transport.js";
import { type SocketOptions, webSocket } from "./net/websocket.js";
import { webTransport } from "./net/webtransport.js";
import type { Camera } from "./outbox.js";

export interface Options extends SocketOptions {
	/** Goes to the server with the request to join, for example a name. */
	payload?: string | Uint8Array;
	/** The name of the match to join, in at most 64 bytes, where a server hosts several. */
	match?: string;
	/** What proves who the player is, in at most 1,000 bytes, where a server asks for that. */
	ticket?: string;
	/**
	 * A random secret of 16 bytes. A new client with the key of a player who is still there takes that player over.
	 * `join` of dunlin/page keeps one for each tab.
	 */
	key?: Uint8Array;
	/** The game's number for this build of its page. The server can turn away those that are too old. Absent means 0. */
	build?: number;
	/**
	 * The schema that the page was written for, as `dunlin gen ts` writes it. The page then sees those types, whatever the
	 * server's build. Absent means the server's.
	 */
	fingerprint?: string;
	/** Milliseconds of silence after which the connection is taken for lost. Absent means 10,000. */
	timeout?: number;
	/** How many bytes a server may make the client keep, roughly. Absent means 128 MiB and 1 KiB more for each row, up to 1 GiB. */
	maxMemory?: number;
	/** How to reach an address. Absent means "auto": WebTransport where it is offered and gets through, else WebSocket. */
	transport?: "auto" | "websocket" | "webtransport";
	/** Returns the time in milliseconds. Absent means performance.now. */
	clock?: () => number;
}

export interface Stats {
	/** The bytes of all packets so far, without what the transport adds. */
	bytesReceived: number;
	bytesSent: number;
	/** The milliseconds of the quickest way to the server and back in the last second or two, or 0 while unknown. */
	roundTrip: number;
	/** How often the session has carried on over a new connection. */
	resumes: number;
	/** Whether the client is connected by a transport that can lose packets, as WebTransport does. */
	datagrams: boolean;
}

function positive(name: string, value: number): number {
	if (value > 0) return value;
	throw new RangeError(`options.${name} is ${value}, but must be above 0`);
}

function dialerFor(address: string, { transport = "auto", WebSocket }: Options): Dialer {
	if (transport === "websocket") return webSocket(address, { WebSocket });
	if (transport === "auto" || transport === "webtransport")
		return webTransport(address, { required: transport !== "auto", WebSocket });
	throw new RangeError(`options.transport is "${transport}", not "auto", "websocket" or "webtransport"`);
}

/** One player's end of a session. It dials at once, and again by itself whenever the connection is lost. */
export class Client<G extends Game = AnyGame> extends Entities<G> {
	private readonly engine: Engine;
	private readonly clock: () => number;
	private readonly fogBuilder = new FogBuilder();

	/** The server is an address such as "ws://localhost:8080", a path on the page's own server, or a transport. Absent means ".". */
	constructor(server: string | Dialer = ".", options: Options = {}) {
		super(options.maxMemory === undefined ? undefined : positive("maxMemory", options.maxMemory));
		const dialer = typeof server === "string" ? dialerFor(server, options) : server;
		this.clock = options.clock ?? (() => performance.now());
		const handshake = new Handshake(options.fingerprint);
		this.engine = new Engine(this.world, dialer, handshake, positive("timeout", options.timeout ?? 10_000), this.clock);
		this.engine.session.introduce(options.build ?? 0, options.match ?? "", options.ticket ?? "", options.key);
		handshake.join(this.engine.session.sender, options.payload ?? "");
		this.engine.wake();
	}

	/** Resolves once the player has been admitted, and so the schema is known. It rejects with an Ended. */
	ready(): Promise<this> {
		return new Promise((resolve, reject) => {
			const settle = () => {
				if (this.state === "connecting") return;
				stop();
				if (this.ended) reject(this.ended);
				else resolve(this);
			};
			const stop = this.onState(settle);
			settle();
		});
	}

	/**
	 * Takes in what has arrived, calls the callbacks and writes the poses. Call it once a frame, with the time that
	 * requestAnimationFrame gives. If a callback throws, so does this, once the frame is done.
	 */
	update(now: number = this.clock()): void {
		this.engine.update(now);
	}

	/** Leaves the game. Commands that are under way get up to 2 s more, in the background. The entities can still be read. */
	close(): void {
		this.engine.close("");
	}

	/** Is `close` for a page that may be reloading. The server keeps the player for 10 s, for a client with the same `key`. */
	stepAway(): void {
		this.engine.close("away");
	}

	get state(): State {
		return this.engine.state;
	}

	/** Why the session is over, if it is. */
	get ended(): Ended | undefined {
		return this.engine.session.ended;
	}

	/** Whether the client has every entity that the server means it to have. */
	get complete(): boolean {
		return this.engine.clock.running && this.world.mirror?.complete === true;
	}

	/**
	 * The game's time that the last update showed, in seconds. It goes backwards only with a seek in a replay, or if the game
	 * slowed down while the client had no news for over a second.
	 */
	get time(): number {
		return this.world.time;
	}

	/** The seconds from the time of the update before the last to `time`. */
	get delta(): number {
		return this.world.delta;
	}

	/** Is `time` on a clock that keeps to real time, for what goes on in a pause, such as a camera. */
	get realTime(): number {
		return this.world.real;
	}

	get realDelta(): number {
		return this.world.realDelta;
	}

	/** How fast the game's time runs, by the latest news: 0 in a pause, and 1 for real time. */
	get speed(): number {
		return this.world.smoother.clock.latest.speed;
	}

	/** The server's ticks per second, or 0 while connecting. */
	get tickRate(): number {
		return this.world.mirror?.welcome.tickRate ?? 0;
	}

	/** The figures as of now, in a new object. */
	get stats(): Stats {
		const { bytesReceived, bytesSent, resumes, greeted, conn } = this.engine.session;
		const { roundTrip } = this.engine.clock;
		const datagrams = greeted && !conn?.reliable;
		return { bytesReceived, bytesSent, resumes, datagrams, roundTrip: roundTrip < Infinity ? roundTrip / 1000 : 0 };
	}

	/**
	 * How many values had to be clamped because the server's schema differs: those that the page's types could not hold, and
	 * those of commands and inputs that the server does not take.
	 */
	get clamped(): number {
		return this.engine.session.handshake.clamps.count;
	}

	/** The counts of all that the player may see, for a minimap. It is the same array until a new overview has arrived. */
	get overview(): readonly Count[] {
		return this.world.mirror?.overview.counts ?? [];
	}

	/** The fog's map, which has no cells until the server has sent some. It is always the same object, and changes only here. */
	fog(): Fog {
		const { mirror } = this.world;
		const type = mirror?.welcome.catalog.types.find(({ name, own }) => name === "FogTile" && own.kind === "component");
		return this.fogBuilder.build(type && mirror?.values.store(type), this.count);
	}

	/** Moves the views that the server lets roam, as far as it allows. It is cheap enough to call on every frame. */
	look(camera: Camera): void {
		this.engine.outbox.look(camera);
	}

	/**
	 * Queues a command, which reaches the server's handler once and in order, and returns its number. It throws, and sends
	 * nothing, for a value outside its declared range and once the session has ended. With generated types, it need not wait
	 * for `ready`.
	 */
	send<K extends Name<G["commands"]>>(name: K, ...command: Arguments<G["commands"][K]>): number;
	send(name: string, command: unknown = {}): number {
		if (this.ended) throw this.ended;
		const { own } = this.engine.session.handshake;
		if (own && !this.world.mirror) return this.engine.outbox.earlyCommand(own, name, command);
		return this.engine.outbox.command(this.world.admitted().welcome, name, command);
	}

	/**
	 * Is `send` for a command whose answer matters. It resolves with "" once the server has carried the command out, or else with
	 * the reason why not, which may be the end of the session. A refusal does not go to `onRefusal`.
	 */
	ask<K extends Name<G["commands"]>>(name: K, ...command: Arguments<G["commands"][K]>): Promise<string> {
		if (this.ended) return Promise.resolve(this.ended.message);
		const number = this.send(name, ...command);
		return new Promise((answer) => this.engine.outbox.questions.set(number, answer));
	}

	/** Says what the player's controls are, from now until the next call. Each tick makes one input of that. */
	setInput(input: G["input"]): void {
		this.engine.player().inputs.hold(input);
	}

	/** Has one tick take this input in place of what setInput says. Use it for a click. It throws if 8 wait already. */
	sendInput(input: G["input"]): void {
		this.engine.player().inputs.once(input);
	}

	/** Has the player's hero move at once. `state` names the component that the server's step works on. */
	predict<K extends Name<G["components"]>>(state: K, step: Step<G["components"][K], G["input"]>): Prediction<G["components"][K]> {
		const hero = this.engine.player();
		hero.predict(state, step as Step<Fields, Fields>);
		return hero as Prediction<unknown> as Prediction<G["components"][K]>;
	}

	/** Calls f whenever `state` has changed. */
	onState(f: (state: State) => void): () => void {
		return this.world.hooks.state.add(f);
	}

	/** Calls f for each command that the server refuses, with the number that send returned and the server's reason. */
	onRefusal(f: (command: number, text: string) => void): () => void {
		return this.world.hooks.refusal.add(f);
	}
}

/** Returns a client once the server has admitted it, or rejects with an Ended. Its entities come with its updates. */
export async function connect<G extends Game = AnyGame>(server?: string | Dialer, options?: Options): Promise<Client<G>> {
	return new Client<G>(server, options).ready();
}
