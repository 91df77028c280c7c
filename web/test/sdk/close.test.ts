import { expect, test } from "vitest";
import { Writer } from "../../src/wire/bits.js";
import { exampleTypes, firstFrame, frame, Script, welcome } from "./script.js";

const types = [...exampleTypes, { name: "Ping", kind: "command", fields: [] }];
const BYE = 0x42;

/** Returns a client that has joined, and has sent its join and one ping as the segments 0 and 1. */
function joined(reliable: boolean): Script {
	const script = new Script();
	script.reliable = reliable;
	script.say(welcome(types), firstFrame).packet(new Error("down")).update();
	script.say(frame(2)).update();
	return script.packet(acknowledge(2));
}

/** Returns a packet that acknowledges so many segments. */
function acknowledge(segments: number): Uint8Array {
	return new Writer().bits(0x10, 8).bits(segments, 24).take();
}

const saidBye = (script: Script) => script.sent.some((packet) => packet[0] === BYE);

/** Returns how often the command has been sent. */
function commands(script: Script): number {
	return script.sent.reduce((n, packet) => n + Buffer.from(packet).toString("hex").split("020705").length - 1, 0);
}

function wait(script: Script, milliseconds: number): void {
	script.now += milliseconds;
	script.wake();
}

test("on datagrams, closing repeats a command until it is acknowledged, and only then says bye", () => {
	const script = joined(false);
	script.client.send("Ping");
	script.client.close();
	expect([script.client.state, commands(script), saidBye(script)]).toEqual(["ended", 1, false]);
	wait(script, 500);
	expect([commands(script), saidBye(script)]).toEqual([2, false]);
	wait(script.packet(acknowledge(3)), 10);
	expect(saidBye(script)).toBe(true);
});

test("closing gives up on a silent server after 2 s", () => {
	const script = joined(false);
	script.client.send("Ping");
	script.client.close();
	wait(script, 1900);
	expect(saidBye(script)).toBe(false);
	wait(script, 200);
	expect(saidBye(script)).toBe(true);
});

test("closing delivers more commands than one window holds", () => {
	const script = joined(true);
	for (let i = 0; i < 200; i++) script.client.send("Ping");
	script.client.close();
	expect(saidBye(script)).toBe(false);
	wait(script.packet(acknowledge(128)), 10);
	expect([commands(script), saidBye(script)]).toEqual([200, true]);
});

test("closing from a callback dials again for a command, if the connection is lost", () => {
	const script = joined(true);
	script.client.onState((state) => {
		if (state !== "reconnecting") return;
		script.client.send("Ping");
		script.client.close();
	});
	script.packet(new Error("down")).update();
	expect([script.client.state, saidBye(script)]).toEqual(["ended", false]);
	wait(script.say(frame(3)), 10);
	expect([commands(script), saidBye(script)]).toEqual([1, true]);
});

test("closing with no command to deliver does not dial", () => {
	const script = joined(true);
	script.packet(new Error("down")).update();
	script.packet(new Error("down")).update();
	const { dials } = script;
	script.client.close();
	wait(script, 1000);
	expect(script.dials).toBe(dials);
});
