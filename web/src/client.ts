import type { AnyGame, Game, Name } from "./game.js";
import type { Ended } from "./net/ended.js";
import type { Dialer } from "./net/transport.js";
import type { SocketClass } from "./net/websocket.js";
import type { Style } from "./smooth/style.js";

export interface Options {
	/** Goes to the server with the request to join. */
	payload?: string | Uint8Array;
	/** 16 hex digits. A server with another schema is a mismatch. Absent accepts any. */
	fingerprint?: string;
	/** Milliseconds of silence after which the connection is taken for lost. Absent means 10,000. */
	timeout?: number;
	WebSocket?: SocketClass;
	/** The time in milliseconds. Absent means performance.now. `update` must be given times of this clock. */
	clock?: () => number;
}
export type State = "connecting" | "connected" | "reconnecting" | "ended";
export type Reason = "out of view" | "hidden" | "destroyed";
/** `width` items for each row. `data` is replaced as the rows grow, so read it anew after each update. */
export interface Column<A> {
	readonly data: A;
	readonly width: number;
}
export interface Component<T> {
	has(row: number): boolean;
	/** A new object. */
	get(row: number): T | undefined;
	/** A numeric field: 1 number for a bool, enum index, id or number; 2, 3 or 4 for a vector or rotation. */
	field(name: Name<T>): Column<Float64Array>;
	eased(name: Name<T>, seconds: number, options?: { angle?: boolean }): Column<Float64Array>;
}
export interface Camera {
	x: number;
	y: number;
	radius?: number;
	halfWidth?: number;
	halfHeight?: number;
	resolution?: number;
}
export interface Pose {
	x: number;
	y: number;
	z: number;
	heading: number;
}
export interface Leg extends Pose {
	start: number;
	vx: number;
	vy: number;
	vz: number;
	turnRate: number;
	speed: number;
	accel: number;
	stops: boolean;
}
export interface Count {
	x: number;
	y: number;
	side: number;
	/** -1 for none. */
	team: number;
	n: number;
}
export interface Stats {
	bytesReceived: number;
	bytesSent: number;
	/** Milliseconds. */
	roundTrip: number;
	resumes: number;
}
export type Step<S, I> = (pose: Pose, state: S, input: I, dt: number) => void;
export interface Prediction<S> {
	/** -1 for none. */
	readonly row: number;
	readonly state: S | undefined;
	readonly corrections: number;
}
export declare function poseAt(leg: Leg, time: number): Pose;
/** Resolves once the player is admitted and the schema is known; rejects with an Ended. */
export declare function connect<G extends Game = AnyGame>(server: string | Dialer, options?: Options): Promise<Client<G>>;

/** All on... methods return a function that takes the callback away. Rows move only inside update, after the callbacks. */
export declare class Client<G extends Game = AnyGame> {
	constructor(server: string | Dialer, options?: Options);
	ready(): Promise<this>;
	update(now?: number): void;
	close(): void;
	readonly state: State;
	readonly ended: Ended | undefined;
	readonly complete: boolean;
	/** Server seconds shown by the last update, and since the one before. */
	readonly time: number;
	readonly delta: number;
	readonly tickRate: number;
	readonly stats: Readonly<Stats>;
	/** The same array until a new overview has arrived. */
	readonly overview: readonly Count[];
	readonly count: number;
	readonly ids: Uint32Array;
	/** Indices into templateNames. */
	readonly templates: Uint16Array;
	readonly templateNames: readonly string[];
	/** 1 if the row has a position. */
	readonly placed: Uint8Array;
	readonly bands: Uint8Array;
	/** Drawn: 3, 3 and 1 numbers a row. Z is up. */
	readonly positions: Float64Array;
	readonly velocities: Float64Array;
	readonly headings: Float64Array;
	/** 1 if the row has a drawn rotation (bank included) or scale; the others hold no rotation and 1, 1, 1. */
	readonly shaped: Uint8Array;
	readonly rotations: Float64Array;
	readonly scales: Float64Array;
	readonly truePositions: Float64Array;
	readonly trueHeadings: Float64Array;
	/** For a row that lingers, the time of its end; else Infinity. */
	readonly gone: Float64Array;
	/** -1 if not held. */
	row(id: number): number;
	template(row: number): string;
	component<K extends Name<G["components"]>>(name: K): Component<G["components"][K]>;
	/** Whether the schema has a type. */
	declares(name: string): boolean;
	column<A extends Float64Array | Float32Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array>(
		type: new (length: number) => A,
		width?: number,
		initial?: number,
	): Column<A>;
	objects<T>(): Column<(T | undefined)[]>;
	removeColumn(column: Column<unknown>): void;
	/** The leg that the entity is on, then those planned. */
	route(row: number): Leg[];
	/** A template's name, "" for the default, or one entity's row. */
	setStyle(target: string | number, style: Style): void;
	look(camera: Camera): void;
	send<K extends Name<G["commands"]>>(name: K, command: G["commands"][K]): number;
	setInput(input: G["input"]): void;
	sendInput(input: G["input"]): void;
	predict<K extends Name<G["components"]>>(state: K, step: Step<G["components"][K], G["input"]>): Prediction<G["components"][K]>;
	onState(f: (state: State) => void): () => void;
	/** Also called at once for the entities that are there already. */
	onAdd(f: (row: number) => void): () => void;
	onRemove(f: (row: number, reason: Reason) => void): () => void;
	/** Just before a row is given up: after onRemove and any lingering. */
	onFree(f: (row: number) => void): () => void;
	onChange(component: Name<G["components"]>, f: (row: number) => void): () => void;
	/** source is a row, or -1. */
	onEvent<K extends Name<G["events"]>>(name: K, f: (event: G["events"][K], source: number, time: number) => void): () => void;
	onRefusal(f: (command: number, text: string) => void): () => void;
}
