import type { Column } from "../index.js";
import { type Batch, type Catalogue, dataFloats, skinFloats } from "./batch.js";
import { ceilings, floors } from "./grade.js";
import type { Rules } from "./look.js";
import type { Rows } from "./rows.js";
import { writeFlat, writeMatrix, writePoint } from "./transform.js";

/** Fills the batches. */
export class Packer {
	readonly origin = new Float64Array(3);
	/** The origin of the last frame, less this frame's. */
	private readonly shift = new Float64Array(3);
	private readonly lastOrigin = new Float64Array(3);
	/** The matrix that each row was last shown with. It is made when a batch first needs it. */
	private trails: Column<Float32Array> | undefined = undefined;
	private trailPairs: Float64Array = new Float64Array();

	constructor(
		private readonly rows: Rows,
		private readonly catalogue: Catalogue,
	) {}

	/** Puts stationary entities first, so that while they rest their part of each batch can stay. */
	run(): void {
		const { rows } = this;
		const { batches } = this.catalogue;
		if (this.catalogue.trails && !this.trails) {
			this.trails = rows.column(Float32Array, 16);
			rows.shown.data.fill(0);
		}
		if (this.trails && this.trailPairs.buffer !== this.trails.data.buffer) {
			this.trailPairs = new Float64Array(this.trails.data.buffer);
		}
		for (let k = 0; k < 3; k++) {
			this.shift[k] = this.lastOrigin[k] - this.origin[k];
			this.lastOrigin[k] = this.origin[k];
			if (this.shift[k] !== 0) rows.awake = true;
		}
		for (let i = 0; i < batches.length; i++) batches[i].count = batches[i].unchanged = rows.awake ? 0 : batches[i].stationary;
		if (rows.awake && rows.anyStationary) this.pack(true);
		for (let i = 0; i < batches.length; i++) {
			batches[i].stationary = batches[i].count;
			if (batches[i].loops && batches[i].count > 0) rows.due = true; // the phase moves on
		}
		this.pack(false);
	}

	private pack(stationary: boolean): void {
		const { rows, origin } = this;
		const { source, rules: byTemplate } = rows;
		const { count, templates, placed, ids } = source;
		const acting = rows.acting.data;
		const shown = rows.shown.data;
		const trails = this.trails?.data;
		for (let row = 0; row < count; row++) {
			const rules = byTemplate[templates[row]];
			if (rules === undefined || rules.stationary !== stationary) continue;
			const batch = placed[row] && !acting[row] ? this.batchOf(row, rules) : undefined;
			if (batch !== undefined) {
				if (batch.count === batch.ids.length) batch.grow();
				const n = batch.count++;
				batch.ids[n] = ids[row];
				if (batch.size === 3) writePoint(source, row, origin, batch.current, 3 * n);
				else if (batch.size === 4) writeFlat(source, row, origin, batch.current, 4 * n);
				else writeMatrix(source, row, origin, batch.current, 16 * n);
				if (batch.stride > 0) this.writeData(row, batch, n * batch.stride);
				if (trails !== undefined && batch.trails) this.writePrevious(row, batch, trails, stationary);
			}
			if (trails !== undefined) {
				if (batch !== undefined && batch.size === 16) copyMatrix(batch.currentPairs, batch.count - 1, this.trailPairs, row);
				else if (batch !== undefined || acting[row]) writeMatrix(source, row, origin, trails, 16 * row);
			}
			shown[row] = batch !== undefined ? 1 : acting[row];
		}
	}

	private batchOf(row: number, rules: Rules): Batch | undefined {
		const { rows } = this;
		const level = rows.levels.data[row];
		let from = rules.lenders[level];
		let spans = rules.spans[from];
		if (rows.swaps !== undefined && (spans !== undefined || rules.actors[level] !== undefined)) {
			const swaps = rows.swaps.data;
			if (swaps[4 * row + level]) from = level;
			spans = this.catalogue.all[swaps[4 * row + from]] ?? spans;
		}
		if (spans === undefined) return undefined;
		let i = spans.batches.length - 1;
		if (i > 0) {
			const significance = Math.max(floors[from], Math.min(rows.significances.data[row], ceilings[from]));
			while (i > 0 && significance < spans.from[i]) i--;
		}
		return spans.batches[i];
	}

	/** Gives the batch's last instance its previous transform. */
	private writePrevious(row: number, batch: Batch, trails: Float32Array, stationary: boolean): void {
		const { size, count, current, previous, previousPairs } = batch;
		const at = size * (count - 1);
		if (!this.rows.shown.data[row]) {
			for (let i = at; i < at + size; i++) previous[i] = current[i];
			return;
		}
		if (size === 16) copyMatrix(this.trailPairs, row, previousPairs, count - 1);
		for (let k = 0, to = size === 16 ? at + 12 : at; k < 3; k++) previous[to + k] = trails[16 * row + 12 + k] + this.shift[k];
		for (let i = at; stationary && i < at + size; i++) {
			if (previous[i] !== current[i]) this.rows.due = true; // it has to catch up
		}
	}

	private writeData(row: number, { data, stride, loops }: Batch, at: number): void {
		const { source, clips, starts } = this.rows;
		const end = at + stride;
		if (loops !== undefined) {
			const clip = clips ? clips.data[row] : 0;
			const phase = Math.max(source.time - (starts ? starts.data[row] : 0), 0);
			const length = clip < loops.length ? loops[clip | 0] : 0;
			const x = source.velocities[3 * row];
			const y = source.velocities[3 * row + 1];
			const z = source.velocities[3 * row + 2];
			data[at] = clip;
			data[at + 1] = length > 0 ? Math.max(phase - length * Math.floor(phase / length), 0) : phase;
			data[at + 2] = Math.sqrt(x * x + y * y + z * z);
			at += skinFloats;
		}
		const own = this.rows.data.data;
		for (let i = dataFloats * row; at < end; ) data[at++] = own[i++];
	}
}

/** Copies one matrix by its number. `set` would need a subarray, which is garbage. */
function copyMatrix(from: Float64Array, source: number, to: Float64Array, target: number): void {
	for (let i = 0; i < 8; i += 2) {
		to[8 * target + i] = from[8 * source + i];
		to[8 * target + i + 1] = from[8 * source + i + 1];
	}
}
