import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Crowd, type Size, tickRate } from "./crowd.js";
import { type Server, type SetupName, setups } from "./setups.js";
import { verify } from "./verify.js";

export interface Config extends Size {
	setup: SetupName;
	seconds: number;
}

/** The keys mean what they do in `dunlin bench --json`. */
export interface Figures {
	visible: number;
	cpu_ms_per_tick: number;
	worst_tick_ms: number;
	bytes_per_entity_s: number;
	join_bytes_per_entity: number;
	sent_error_max_m: number;
	wrong_entities: number;
}

const leadInTicks = tickRate;
const warmUpTicks = 2 * tickRate;

/** Keeps packets in a file, so that neither they nor the decoders weigh on the heap while the server is timed. */
class Tape {
	private readonly folder = mkdtempSync(join(tmpdir(), "colyseus-"));
	private readonly file = openSync(join(this.folder, "packets"), "w+");
	private readonly lengths: number[] = [];
	private next = 0;
	private position = 0;

	write(packet: Uint8Array): void {
		for (let done = 0; done < packet.length; ) {
			done += writeSync(this.file, packet, done);
		}
		this.lengths.push(packet.length);
	}

	read(): Uint8Array {
		const packet = new Uint8Array(this.lengths[this.next++]);
		this.position += readSync(this.file, packet, 0, packet.length, this.position);
		return packet;
	}

	close(): void {
		closeSync(this.file);
		rmSync(this.folder, { recursive: true });
	}
}

function startCrowd(size: Size): Crowd {
	const crowd = new Crowd(size);
	for (let i = 0; i < leadInTicks; i++) crowd.step();
	return crowd;
}

/** Runs the server for a join and so many more ticks, and times those after the warm-up. */
function serve(config: Config, ticks: number, tape: Tape): { times: number[]; server: Server } {
	const crowd = startCrowd(config);
	const server = setups[config.setup](config, crowd);
	const packets: Uint8Array[] = [];
	const times: number[] = [];
	for (let tick = 0; tick <= ticks; tick++) {
		if (tick === warmUpTicks) globalThis.gc?.(); // so that no collection of the set-up's garbage is timed
		crowd.step();
		const before = process.cpuUsage();
		server.replicate(packets);
		const spent = process.cpuUsage(before);
		if (tick > warmUpTicks) times.push((spent.user + spent.system) / 1000);
		for (const packet of packets) tape.write(packet);
	}
	return { times, server };
}

/** Plays the game again while all clients decode, and verifies each at every tick. */
function replay(config: Config, ticks: number, tape: Tape, server: Server) {
	const crowd = startCrowd(config);
	const clients = Array.from({ length: config.clients }, (_, viewer) => server.newClient(crowd, viewer));
	const sums = { joinBytes: 0, laterBytes: 0, visible: 0, checks: 0, wrong: 0, error: 0 };
	for (let tick = 0; tick <= ticks; tick++) {
		crowd.step();
		clients.forEach((client, i) => {
			const packet = tape.read();
			client.decode(packet);
			sums[tick === 0 ? "joinBytes" : "laterBytes"] += packet.length;
			const verdict = verify(crowd, i, client);
			sums.checks++;
			sums.visible += verdict.visible;
			sums.wrong += verdict.wrong;
			sums.error = Math.max(sums.error, verdict.error);
		});
	}
	return sums;
}

export function run(config: Config): Figures {
	const ticks = warmUpTicks + Math.round(config.seconds * tickRate);
	const tape = new Tape();
	try {
		const { times, server } = serve(config, ticks, tape);
		const sums = replay(config, ticks, tape, server);
		const visible = sums.visible / sums.checks;
		return {
			visible,
			cpu_ms_per_tick: times.reduce((a, b) => a + b) / times.length,
			worst_tick_ms: times.reduce((a, b) => Math.max(a, b)),
			bytes_per_entity_s: sums.laterBytes / (visible * config.clients * (ticks / tickRate)),
			join_bytes_per_entity: sums.joinBytes / (visible * config.clients),
			sent_error_max_m: sums.error,
			wrong_entities: sums.wrong,
		};
	} finally {
		tape.close();
	}
}
