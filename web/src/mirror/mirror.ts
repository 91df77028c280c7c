import type { Type } from "../adapt/catalog.js";
import type { Fields } from "../game.js";
import { copy } from "../leg.js";
import { malformed } from "../net/ended.js";
import { Tempo } from "../net/gametime.js";
import { normalise, SPIN } from "../rotation.js";
import { HEARD, OF, ROTATES, SCALES, SHAPE, SIZE, SPUN, upright, WITHIN } from "../smooth/bodies.js";
import { ANNOUNCED } from "../store/rows.js";
import type { Reader } from "../wire/bits.js";
import { readCorrection, readHead, readNudge, readSpin, SPINS, spin, withShape } from "../wire/motion.js";
import { skip } from "../wire/shape.js";
import { ticks, type Welcome } from "../wire/welcome.js";
import type { World } from "../world.js";
import type { Store } from "./component.js";
import * as runs from "./frames.js";
import { type Moment, Movement } from "./movement.js";
import { ADDED, CHANGED, DEPARTED, Notices } from "./notices.js";
import { Overview } from "./overview.js";
import { type Defaults, Values, type Watcher } from "./values.js";

const reshaping = new Float64Array(SHAPE + 2);

const maxEntities = 2 ** 22;
const maxHandle = 2 * maxEntities;

/** Applies a server's frames to a client's rows. */
export class Mirror implements Watcher {
	readonly values: Values;
	readonly movement: Movement;
	readonly notices: Notices;
	readonly overview: Overview;
	/** Nothing in view is still to come. */
	complete = false;
	/** The latest tick heard of, or −1. */
	newest = -1;
	/** Its `at` is the argument of `apply` and `preview`. */
	readonly moment: Moment = { tick: 0, gameTick: 0, at: 0 };
	/** The tick of the last frame applied, and the latest whose frames have all been. */
	private tick = 0;
	whole = -1;
	/** The tempo of that frame, and that of the newest. */
	private tempo = new Tempo();
	private newestTempo = this.tempo;
	/** Whether the row that is being reshaped has the spin that was read last, has none, or keeps what it had. */
	private spun: boolean | undefined;
	private readonly until = { at: 0 };
	private readonly frame = new runs.FrameReader();
	private readonly templates = new Map<number, Defaults>();
	private readonly templateNames = new Set<string>();
	private readonly rotation: Type;
	private readonly scale: Type;
	/** The row whose enter record is being read, or −1. */
	private entering = -1;
	/** What the next enter may take over from the last. Its handle is 0 before the first. */
	private readonly lastEnter = { handle: 0, template: 0, head: 0, differs: false };
	/** How many more records and entries the frame may have. */
	private allowance = 0;

	constructor(
		private readonly world: World,
		readonly welcome: Welcome,
	) {
		const { table, smoother } = world;
		this.values = new Values(table, welcome.catalog, this);
		this.movement = new Movement(table, world.rows, world.bands, smoother, welcome, this.moment);
		this.notices = new Notices(world.rows, smoother, world.hooks, welcome);
		this.overview = new Overview(table.memory);
		this.rotation = welcome.catalog.find("motion.Rotation", "component");
		this.scale = welcome.catalog.find("motion.Scale", "component");
	}

	/** Takes the header that has been read. */
	private hear(): void {
		const { tick, tempo } = this.frame;
		const { smoother } = this.world;
		const { tickRate } = this.welcome;
		this.moment.tick = tick;
		this.moment.gameTick = tempo.tickAt(tick);
		this.moment.at = Math.max(this.moment.at, tick / tickRate);
		smoother.lag.late = this.moment.at - tick / tickRate;
		smoother.lag.hear(tick);
		if (tick <= this.newest) return;
		if (!tempo.equals(this.newestTempo)) this.changeTempo(tempo);
		// It is infinite at first.
		if (this.newest < 0) smoother.horizon = 0;
		this.newest = tick;
		this.expectNews((tick + ticks(this.welcome, 0.25)) / tickRate);
	}

	/** Says that no frame is due before a real time. */
	expectNews(due: number): void {
		const { smoother } = this.world;
		// Legs are followed for 750 ms after that, or for four ticks, since a server repairs a loss only as it steps.
		smoother.horizon = Math.max(smoother.horizon, due + Math.max(0.75, 4 / this.welcome.tickRate));
	}

	private changeTempo(tempo: Tempo): void {
		const { clock, horizon, present } = this.world.smoother;
		const course = tempo.course(this.welcome.tickRate);
		const slowed = course.speed < clock.latest.speed;
		if (tempo.leaps !== this.newestTempo.leaps) {
			clock.real = Math.min(this.moment.at, horizon);
			clock.delay = 0;
			clock.findDrawn();
			const was = clock.game;
			clock.take(course, true);
			this.movement.freeze(was, course.game);
		} else if (this.newest < 0 || present.waits) {
			// After a wait, entities have their own way of catching up.
			clock.take(course, this.newest < 0);
		} else {
			clock.ease(course, this.moment.at);
		}
		this.newestTempo = tempo;
		if (slowed) this.movement.takeBackPlans();
	}

	private inRange(): boolean {
		const { tick, tempo } = this.frame;
		return Math.max(tick, tempo.tickAt(tick)) <= 2 ** 32 * this.welcome.tickRate;
	}

	/** Takes the next frame of the stream. */
	apply(r: Reader): void {
		const { frame } = this;
		frame.open(r, this.tick, this.tempo);
		if (frame.tick < this.tick || !this.inRange()) malformed(`a frame has the tick ${frame.tick}`);
		this.tick = frame.tick;
		this.tempo = frame.tempo;
		this.hear();
		// A frame fits a segment or is one record, so a long one cannot be a great many costly steps.
		this.allowance = 8192 + 2 * this.values.parts.length;
		try {
			while (frame.next(r)) this.applyRecord(r, frame.run, frame.subject);
		} finally {
			// The game must not see what was half read.
			if (this.entering >= 0) this.world.rows.doom(this.entering);
		}
		if (!frame.last) return;
		this.whole = frame.tick;
		this.complete = frame.complete;
		this.movement.expire();
	}

	/** Draws the corrections of a frame that is ahead of its turn. Whatever is wrong with it, apply finds again. */
	preview(r: Reader): void {
		const { frame } = this;
		frame.open(r, this.tick, this.tempo);
		if (this.whole < 0 || frame.tick <= this.whole || frame.tick - this.whole > ticks(this.welcome, 2)) return;
		if (frame.tempo.leaps !== this.newestTempo.leaps || !this.inRange()) return;
		this.hear();
		while (frame.next(r) && frame.run <= runs.CORRECTIONS) {
			this.readCorrection(r);
			const row = this.world.rows.withHandle(frame.subject);
			if (row >= 0) this.movement.preview(row);
		}
	}

	private readCorrection(r: Reader): void {
		if (this.frame.run === runs.NUDGES) readNudge(r, this.moment.gameTick, this.frame.temper);
		else readCorrection(r, this.moment.gameTick, this.frame.run === runs.LEAVES);
	}

	private correct(r: Reader, row: number): void {
		this.readCorrection(r);
		this.movement.correct(row);
	}

	private count(): void {
		if (--this.allowance < 0) malformed("a frame has too many records");
	}

	private applyRecord(r: Reader, run: number, subject: number): void {
		const { movement } = this;
		// A gateway puts all of a tick's events in one frame.
		if (run !== runs.EVENTS) this.count();
		if (run <= runs.CORRECTIONS) this.correct(r, this.held(subject));
		else if (run === runs.PLANS) movement.plan(r, this.held(subject));
		else if (run === runs.LEAVES) this.leave(r, this.held(subject));
		else if (run === runs.ORIGINS) movement.origin.read(r);
		else if (run === runs.TEMPLATES) this.define(r, subject);
		else if (run === runs.ENTERS) this.enter(r, subject);
		else if (run === runs.LEGS) this.replace(r, this.held(subject), r.flag(), readHead(r, this.welcome.bands));
		else if (run === runs.SPINS) this.takeSpin(r, this.held(subject));
		else if (run === runs.ENTRIES) this.values.readEntry(r, this.held(subject));
		else if (run === runs.EVENTS) this.keepEvent(r, subject);
		else if (run === runs.OVERVIEWS) this.overview.readSheet(r);
		else this.values.parcel.readPiece(r);
	}

	/** Reads the rest of a whole motion, after its head. */
	private replace(r: Reader, row: number, snap: boolean, head: number): void {
		this.movement.replace(r, row, snap, head);
		if (head & SPINS) this.takeSpin(r, row);
		else if (this.world.smoother.spins(row)) this.changeSpin(row, false);
	}

	private takeSpin(r: Reader, row: number): void {
		if (!this.movement.placed(row)) malformed("an entity without a position spins");
		readSpin(r, this.moment.gameTick, this.welcome.tickRate);
		this.changeSpin(row, true);
	}

	private changeSpin(row: number, spun: boolean): void {
		this.spun = spun;
		this.changed(row, this.rotation);
	}

	/**
	 * Readies the rows for a new stream. It returns twice the id of each entity, in the order of their new handles, and then
	 * one more than twice the index of each template.
	 */
	restart(): number[] {
		const ids = this.world.rows.renumber();
		const templates = Uint32Array.from(this.templates.keys()).sort();
		return [...ids].map((id) => 2 * id).concat([...templates].map((index) => 2 * index + 1));
	}

	private held(handle: number): number {
		const row = this.world.rows.withHandle(handle);
		return row < 0 ? malformed(`no entity has the handle ${handle}`) : row;
	}

	private define(r: Reader, index: number): void {
		r.maxWeight = Infinity;
		const name = new TextDecoder().decode(r.bytes(r.length(256)));
		if (index > 65535 || this.templates.has(index) || this.templateNames.has(name)) {
			malformed(`template ${index} is out of range or defined twice`);
		}
		r.skip(1);
		this.templates.set(index, this.values.readDefaults(r));
		this.templateNames.add(name);
		this.world.rows.templateNames[index] = name;
	}

	/** Reads an enter up to the numbers of its motion into `lastEnter`, and returns whether it is like the one before. */
	private readEnterHead(r: Reader): boolean {
		const last = this.lastEnter;
		const start = r.flag() ? -1 : r.bits(2);
		const reshaped = start === 1 && r.flag();
		const alike = start < 0 || start === 3 || reshaped;
		if (reshaped) last.head = withShape(r, last.head);
		if (alike && !last.handle) malformed("the first enter cannot be like the last");
		last.handle = start === 0 ? r.uint(7) : last.handle + 1 + (start > 1 ? r.uint(6) : 0);
		if (alike) return true;
		last.template = r.uint(0);
		last.head = readHead(r, this.welcome.bands);
		return false;
	}

	private enter(r: Reader, id: number): void {
		const { rows, smoother, manners } = this.world;
		const alike = this.readEnterHead(r);
		const { handle, template, head } = this.lastEnter;
		const defaults = this.templates.get(template) ?? malformed(`entity ${id} enters with an unknown template`);
		if (!id || rows.held(id) >= 0) malformed(`an entity enters as ${id}, which is not a free id`);
		if (!handle || handle > maxHandle || rows.withHandle(handle) >= 0) {
			malformed(`entity ${id} enters with the handle ${handle}, which is not free`);
		}
		if (rows.table.count === maxEntities) malformed("there are too many entities");
		const row = rows.add(id, handle, template);
		this.entering = row;
		smoother.manners.data[row] = manners.get(rows.templateNames[template]);
		this.values.start(row, defaults);
		this.replace(r, row, true, head);
		if (!alike) this.lastEnter.differs = r.flag();
		for (let more = this.lastEnter.differs; more; more = r.flag()) {
			this.values.readEntry(r, row);
			this.count();
		}
		this.notices.add(ADDED, row, 0, this.tick);
		this.entering = -1;
	}

	private leave(r: Reader, row: number): void {
		const code = r.bits(2);
		if (code === 3) this.correct(r, row);
		const reason = Math.min(code, 2);
		this.notices.add(DEPARTED, row, reason, this.tick);
		this.world.rows.leave(row);
		if (reason === 2) this.movement.showLastPose(row);
		this.movement.leave(row);
	}

	private keepEvent(r: Reader, source: number): void {
		const { rows, table, hooks } = this.world;
		const index = r.uint(3);
		const { served, bySent } = this.welcome.catalog;
		if (served[index]?.kind !== "event") malformed(`type ${index} is not an event`);
		const type = bySent[index];
		if (!type) {
			skip(r, served[index].shape);
			return;
		}
		r.weight = 0;
		r.maxWeight = table.memory.limit - table.memory.used;
		const value = type.form.read(r) as Fields;
		if (hooks.event.has(type.names)) this.notices.addEvent(rows.find(source), index, this.moment, value, r.weight);
	}

	changing(row: number, store: Store): void {
		const { hooks, rows } = this.world;
		// The notice that an entity was added covers all that changes in that frame.
		if (hooks.item.has(store.type.names) && rows.stages.data[row] & ANNOUNCED) this.notices.untold.remember(row, store);
	}

	changed(row: number, type: Type): void {
		const { change, item } = this.world.hooks;
		if (type === this.rotation || type === this.scale) this.reshape(row);
		if (row === this.entering || !type.sent) return;
		if (change.has(type.names) || item.has(type.names)) this.notices.add(CHANGED, row, type.sent.index, this.tick);
	}

	private reshape(row: number): void {
		const { smoother } = this.world;
		reshaping.set(upright);
		let has = (this.copyShape(row, this.rotation, 0) ? ROTATES : 0) | (this.copyShape(row, this.scale, SIZE) ? SCALES : 0);
		normalise(reshaping, 0);
		smoother.rotations = this.values.find(this.rotation)?.cells[0].numbers;
		if (this.spun ?? smoother.spins(row)) {
			has |= SPUN;
			if (this.spun) copy(spin, 0, reshaping, 0, SPIN);
			else smoother.needBodies().recall(row, reshaping);
			reshaping[WITHIN] = this.movement.parentOf(row);
			// This is for the callbacks that come before the next frame is drawn.
			if (has & ROTATES && smoother.rotations && !reshaping[WITHIN]) copy(reshaping, 0, smoother.rotations.data, 4 * row, 4);
		}
		this.spun = undefined;
		reshaping[OF] = this.tick / this.welcome.tickRate;
		reshaping[HEARD] = this.moment.at;
		smoother.reshape(row, has, reshaping);
	}

	private copyShape(row: number, type: Type, to: number): boolean {
		const store = this.values.find(type);
		const column = store?.has(row) ? store.cells[0].numbers : undefined;
		if (column) copy(column.data, row * column.width, reshaping, to, column.width);
		return column !== undefined;
	}

	/** Moves entities onto the planned legs that have started by the world's real time. */
	showPlans(): void {
		this.until.at = Math.min(this.world.real, this.world.smoother.horizon);
		this.movement.showAllPlans(this.until);
	}

	/** Calls the callbacks that are due, and then removes the rows that are over. */
	dispatch(): void {
		this.notices.dispatch(this.world);
		this.world.rows.compact(this.announceFree, this.free);
		this.notices.relocate();
	}

	private readonly announceFree = (row: number) => {
		if (this.world.rows.stages.data[row] & ANNOUNCED) this.world.hooks.free.call(row);
	};

	private readonly free = (row: number) => {
		this.values.dropAll(row);
		this.movement.leave(row);
		this.world.smoother.unplace(row);
		this.world.smoother.riders?.free(row);
	};
}
