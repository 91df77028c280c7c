import { expect, test } from "vitest";
import { Receiver } from "../../src/net/receiver.js";
import { FIRST, LAST, Sender } from "../../src/net/sender.js";
import { Reader, Writer } from "../../src/wire/bits.js";

test("messages of all sizes cross a lossy link whole and in order, though their memory is used again", () => {
	let seed = 1;
	const random = (n: number) => {
		seed = (seed * 48271) % 0x7fffffff;
		return seed % n;
	};
	const times = { now: 0, arrival: 0 };
	const conn = { reliable: false, maxPayload: 1100, send: () => true, receive: () => undefined, close() {} };
	const written: string[] = [];
	const read: string[] = [];
	const text = (data: Uint8Array) => Buffer.from(data).toString("hex");
	const sender = new Sender(times);
	const receiver = new Receiver(times, (data, from, to, early) => early || read.push(text(data.subarray(from, to))));
	const w = new Writer();
	for (let round = 0; round < 2000 && (written.length < 1500 || sender.backlog); round++) {
		sender.heard = times.arrival = times.now += 100e3;
		for (let n = round ? random(8) : 300; n > 0 && written.length < 1500; n--) {
			w.reset().bytes(Array.from({ length: 1 + random(random(4) ? 40 : 3000) }, () => random(256)));
			written.push(text(w.take()));
			sender.write(w);
		}
		for (let next = sender.fill(w.reset(), 0, conn); w.length; next = sender.fill(w.reset(), next, conn)) {
			sender.markSent();
			if (random(4)) for (const r = new Reader().reset(w.take()); r.left; ) receiver.take(r);
		}
		receiver.writeAck(w, 0);
		const r = new Reader().reset(w.take());
		const head = r.bits(8);
		if (head) sender.readAck(r, head & 15);
	}
	expect([sender.backlog, read.length]).toEqual([0, 1500]);
	expect(read).toEqual(written);
});

test("ranges that one acknowledgement has no room for go in the next", () => {
	const receiver = new Receiver({ now: 0, arrival: 0 }, () => {});
	for (const number of [...Array.from({ length: 16 }, (_, i) => 2 * i + 1), 1022, 1023]) {
		const segment = new Writer().bits(number | FIRST | LAST, 24).bytes([1, 0]);
		receiver.take(new Reader().reset(segment.take()));
	}
	const w = new Writer();
	const rest = receiver.writeAck(w, 0);
	expect([...w.take()]).toEqual([0x1f, 0, 0, 0, ...Array(30).fill(1)]);
	expect(receiver.writeAck(w, rest)).toBe(0);
	expect([...w.take()]).toEqual([0x12, 0, 0, 0, 31, 1, 0xde, 7, 2]);
});
