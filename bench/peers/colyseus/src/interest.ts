import { type Crowd, radius } from "./crowd.js";
import type { Delivery } from "./delivery.js";
import type { Entity, Published } from "./model.js";

const cellSize = 16;
/** Whoever is this near to a viewer was in view a tick ago, since the two close in by 0.4 m at most. */
const inner = radius - 0.5;

function removeAt<T>(list: T[], i: number): void {
	list[i] = list[list.length - 1];
	list.pop();
}

/** The entities of each cell, in no order. */
class Grid {
	readonly side: number;
	readonly cells: number[][];
	private readonly cellOf: Int32Array;

	constructor(private readonly crowd: Crowd) {
		this.side = Math.ceil((2 * crowd.reach) / cellSize);
		this.cells = Array.from({ length: this.side ** 2 }, () => []);
		this.cellOf = new Int32Array(crowd.people.count).fill(-1);
	}

	/** Returns the row or column that holds a coordinate, or else the nearest. */
	line(v: number): number {
		return Math.min(Math.max(Math.floor((v + this.crowd.reach) / cellSize), 0), this.side - 1);
	}

	middle(line: number): number {
		return (line + 0.5) * cellSize - this.crowd.reach;
	}

	update(): void {
		const { cellOf, cells, side } = this;
		const { at, count } = this.crowd.people;
		const { reach } = this.crowd;
		for (let id = 0; id < count; id++) {
			const cell = (((at[2 * id + 1] + reach) / cellSize) | 0) * side + (((at[2 * id] + reach) / cellSize) | 0);
			if (cell === cellOf[id]) continue;
			if (cellOf[id] >= 0) {
				removeAt(cells[cellOf[id]], cells[cellOf[id]].indexOf(id));
			}
			cells[cell].push(id);
			cellOf[id] = cell;
		}
	}
}

/** What one client holds: ids, and the object of each. */
interface Holding<E> {
	ids: number[];
	people: E[];
}

/** Gives each client exactly the entities within its radius. A margin would cost Colyseus more than it saves. */
export class Interest<E extends Entity> {
	private readonly grid: Grid;
	private readonly holdings: Holding<E>[];
	/** Equals `visit` for the entities that the client at hand keeps. */
	private readonly kept: Uint32Array;
	private visit = 0;
	/** Places in the holding at hand that have news. */
	private readonly news: Int32Array;
	private joining = true;

	constructor(
		private readonly crowd: Crowd,
		private readonly published: Published<E>,
		private readonly delivery: Delivery<E>,
	) {
		this.grid = new Grid(crowd);
		this.holdings = Array.from({ length: crowd.viewers.count }, () => ({ ids: [], people: [] }));
		this.kept = new Uint32Array(crowd.people.count);
		this.news = new Int32Array(crowd.people.count);
	}

	/** Replicates a tick, and leaves each client's packet in `packets`, valid until the next. */
	replicate(packets: Uint8Array[]): void {
		const { joining } = this;
		const { at, count } = this.crowd.viewers;
		this.published.refresh();
		this.grid.update();
		for (let client = 0; client < count; client++) {
			this.visit++;
			this.review(client, at[2 * client], at[2 * client + 1]);
			this.admit(client, at[2 * client], at[2 * client + 1]);
		}
		// In a pass of its own, since the schema objects would push the positions out of the cache.
		for (let client = 0; client < count; client++) {
			this.update(client);
			this.delivery.endClient(client, joining, packets);
		}
		this.delivery.endTick(joining, packets);
		this.joining = false;
	}

	private sees(id: number, x: number, y: number): boolean {
		const dx = this.crowd.people.at[2 * id] - x;
		const dy = this.crowd.people.at[2 * id + 1] - y;
		return dx * dx + dy * dy <= radius * radius;
	}

	/** Drops those that have left the view. */
	private review(client: number, x: number, y: number): void {
		const { ids, people } = this.holdings[client];
		const { kept, visit } = this;
		for (let i = ids.length - 1; i >= 0; i--) {
			if (this.sees(ids[i], x, y)) {
				kept[ids[i]] = visit;
			} else {
				this.delivery.leave(client, ids[i], people[i]);
				removeAt(ids, i);
				removeAt(people, i);
			}
		}
	}

	/** Lists the news first, so that no wrongly guessed branch holds up the reads of the objects. */
	private update(client: number): void {
		const { ids, people } = this.holdings[client];
		const { published, news } = this;
		let n = 0;
		for (let i = 0; i < ids.length; i++) {
			news[n] = i;
			n += +(published.changes[ids[i]] !== 0);
		}
		for (let i = 0; i < n; i++) {
			published.update(ids[news[i]], people[news[i]]);
		}
	}

	/** Looks for newcomers, after the join only in the cells along the edge of the view. */
	private admit(client: number, x: number, y: number): void {
		const { grid, kept, visit } = this;
		const { ids, people } = this.holdings[client];
		for (let row = grid.line(y - radius); row <= grid.line(y + radius); row++) {
			const dy = Math.abs(grid.middle(row) - y);
			const halfWidth = Math.sqrt(Math.max(0, radius ** 2 - Math.max(0, dy - cellSize / 2) ** 2));
			for (let column = grid.line(x - halfWidth), last = grid.line(x + halfWidth); column <= last; column++) {
				const farX = Math.abs(grid.middle(column) - x) + cellSize / 2;
				const farY = dy + cellSize / 2;
				if (!this.joining && farX * farX + farY * farY < inner * inner) continue;
				for (const id of grid.cells[row * grid.side + column]) {
					if (kept[id] !== visit && this.sees(id, x, y)) {
						ids.push(id);
						people.push(this.delivery.enter(client, id));
					}
				}
			}
		}
	}
}
