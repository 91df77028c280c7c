// The client in Chromium against a real server, over each transport and from one to the other.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { Client, Options } from "dunlin";
import type { JSHandle, Page } from "playwright-core";
import { expect, test } from "./harness.js";

const game = "./web/test/game";

/** Joins the page's own server, and waits for the whole view. */
async function join(page: Page, options: Options = {}): Promise<JSHandle<Client>> {
	const client = await page.evaluateHandle(async (options) => {
		// The test runner would rewrite an import that it could see.
		const { connect }: typeof import("dunlin") = await new Function('return import("/dunlin/dunlin.js")')();
		const c = await connect("/", options);
		setInterval(() => c.ended || c.update(), 16);
		return c;
	}, options);
	await page.waitForFunction((c) => c.complete && c.count > 10, client);
	return client;
}

/** Has the server repeat a text of several packets, and returns how the client is connected then. */
async function echo(client: JSHandle<Client>) {
	const text = "é".repeat(1500);
	const [said, { datagrams, resumes }] = await client.evaluate(async (c, Text) => {
		c.send("Say", { Text, To: [] });
		return [await new Promise((heard) => c.onEvent("Said", (event) => heard(event.Text))), c.stats] as const;
	}, text);
	expect(said).toBe(text);
	return { datagrams, resumes };
}

async function kick(page: Page, client: JSHandle<Client>) {
	await client.evaluate((c) => c.send("Say", { Text: "kick", To: [] }));
	await page.waitForFunction((c) => c.ended, client);
	expect(await client.evaluate((c) => [c.ended?.cause, c.ended?.text, c.stats.resumes])).toEqual(["kicked", "as you wish", 0]);
}

/** Passes one client's UDP between two addresses, but for the packets that `lose` picks. */
async function udpRelay(address: string, server: string) {
	const [near, far] = [createSocket("udp4"), createSocket("udp4")];
	const portOf = (hostPort: string) => Number(hostPort.split(":")[1]);
	const relay = {
		lose: (_toServer: boolean) => false,
		stop: async () => void [near.close(), far.close()],
	};
	let client = 0;
	near.on("message", (packet, from) => {
		client = from.port;
		if (!relay.lose(true)) far.send(packet, portOf(server), "127.0.0.1");
	});
	far.on("message", (packet) => relay.lose(false) || near.send(packet, client, "127.0.0.1"));
	await Promise.all([once(near.bind(portOf(address), "127.0.0.1"), "listening"), once(far.bind(0, "127.0.0.1"), "listening")]);
	return relay;
}

test.for([
	{ transport: "auto", flags: ["--webtransport"], host: "127.0.0.1", datagrams: true },
	{ transport: "webtransport", flags: ["--webtransport"], host: "localhost", datagrams: true },
	{ transport: "websocket", flags: ["--webtransport"], host: "127.0.0.1", datagrams: false },
	{ transport: "auto", flags: [], host: "127.0.0.1", datagrams: false },
] as const)("$transport at $host with $flags plays, with no error", async (c, { serve, open }) => {
	const server = await serve(game, ...c.flags);
	const page = await open({ address: server.address.replace("127.0.0.1", c.host) });
	const client = await join(page, { transport: c.transport });
	expect(await echo(client)).toEqual({ datagrams: c.datagrams, resumes: 0 });
	await kick(page, client);
});

test("a browser without WebTransport uses WebSocket", async ({ serve, open }) => {
	const page = await open(await serve(game, "--webtransport"), { prepare: (p) => p.addInitScript("delete window.WebTransport") });
	expect(await echo(await join(page))).toEqual({ datagrams: false, resumes: 0 });
	await expect(join(page, { transport: "webtransport" })).rejects.toThrow(/no WebTransport here/);
});

test("WebTransport that is required and not offered is an error", async ({ serve, open }) => {
	await expect(join(await open(await serve(game)), { transport: "webtransport" })).rejects.toThrow(/does not offer it/);
});

test("blocked UDP falls back to WebSocket", async ({ serve, relay, running, open }) => {
	const server = await serve(game, "--webtransport");
	const front = await relay(server);
	const udp = await udpRelay(front.address, server.address);
	running.push(udp);
	let tries = 0;
	udp.lose = () => ++tries > 0;
	expect(await echo(await join(await open(front)))).toEqual({ datagrams: false, resumes: 0 });
	expect(tries).toBeGreaterThan(0);
});

test("a session resumes over WebSocket when UDP stops", async ({ serve, relay, running, open }) => {
	const server = await serve(game, "--webtransport");
	const front = await relay(server);
	const udp = await udpRelay(front.address, server.address);
	running.push(udp);
	// With so long a timeout, it is the transport that has to notice.
	const client = await join(await open(front), { timeout: 1e9 });
	expect(await echo(client)).toEqual({ datagrams: true, resumes: 0 });
	udp.lose = () => true;
	expect(await echo(client)).toEqual({ datagrams: false, resumes: 1 });
});

test("loss holds back neither messages nor the goodbye", async ({ serve, relay, running, open }) => {
	const server = await serve(game, "--webtransport");
	const front = await relay(server);
	const udp = await udpRelay(front.address, server.address);
	running.push(udp);
	const page = await open(front);
	const client = await join(page, { transport: "webtransport" });
	let packets = 0;
	udp.lose = () => ++packets % 5 === 0;
	for (let i = 0; i < 3; i++) expect(await echo(client)).toEqual({ datagrams: true, resumes: 0 });

	// All that the server sends for half a second is lost, and so is every datagram of its goodbye.
	const until = performance.now() + 500;
	udp.lose = (toServer) => !toServer && performance.now() < until;
	await kick(page, client);
});

test("a player who leaves is seen to, though the goodbye is lost", async ({ serve, relay, running, open }) => {
	const server = await serve(game, "--webtransport");
	const front = await relay(server);
	const udp = await udpRelay(front.address, server.address);
	running.push(udp);
	const client = await join(await open(front), { transport: "webtransport" });
	const until = performance.now() + 300;
	udp.lose = () => performance.now() < until;
	await client.evaluate((c) => c.close());
	await expect.poll(server.output).toContain("a player has gone: left");
});
