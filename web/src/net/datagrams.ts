import type { Conn, Packet } from "./transport.js";

/**
 * Opens a WebTransport session within `patience` milliseconds. It trusts the certificates with these hashes or, with
 * none, the usual authorities. It calls `lost` if the server falls silent.
 */
export async function openDatagrams(
	url: URL,
	hashes: Uint8Array,
	patience: number,
	wake: () => void,
	lost: () => void,
): Promise<Conn> {
	const pins: WebTransportHash[] = [];
	for (let i = 0; i < hashes.length; i += 32) pins.push({ algorithm: "sha-256", value: hashes.slice(i, i + 32) });
	// For localhost, Chromium would try ::1 alone.
	const host = pins.length && url.hostname === "localhost" ? "127.0.0.1" : url.hostname;
	const port = url.port || (/^(ws|http):/.test(url.href) ? 80 : 443);
	const session = new WebTransport(`https://${host}:${port}`, pins.length ? { serverCertificateHashes: pins } : {});
	const ignore = () => {};
	const hangUp = () => session.close();
	session.closed.catch(ignore);
	const timer = setTimeout(hangUp, patience);
	await session.ready.finally(() => clearTimeout(timer));

	// A browser would keep only one datagram. Both limits go by two names, and so does the way to write.
	const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } = Object.assign(
		session.datagrams,
		"incomingMaxBufferedDatagrams" in session.datagrams
			? { incomingMaxBufferedDatagrams: 1024, outgoingMaxBufferedDatagrams: 16 }
			: { incomingHighWaterMark: 1024, outgoingHighWaterMark: 16 },
	);
	const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
	const arrived: Packet[] = [];
	/** The last packets, to go again on a stream when the connection is closed. */
	const last: Uint8Array[] = [];
	let end: Error | undefined;
	let unsent = 0;
	let silence = 0;
	const stop = (why: string) => {
		end ??= new Error(why);
		clearInterval(watch);
	};
	const fail = () => {
		stop("the connection was lost");
		hangUp();
		wake();
	};
	// Counting turns, not time, forgives a page that was busy.
	const watch = setInterval(() => {
		if (++silence <= 6) return;
		lost();
		fail();
	}, 500);
	const read = async () => {
		for (const reader = datagrams.readable.getReader(); ; wake()) {
			const { value } = await reader.read();
			if (!value || end) return;
			silence = 0;
			if (value.length && arrived.length < 4096) arrived.push({ data: value });
		}
	};
	const readFarewell = async () => {
		const { value } = await session.incomingUnidirectionalStreams.getReader().read();
		const all = new Uint8Array(await new Response(value).arrayBuffer());
		for (let i = 0; i < all.length; ) {
			const from = i + 2;
			i = from + all[i] + 256 * all[i + 1];
			if (i <= all.length) arrived.push({ data: all.subarray(from, i) });
		}
	};
	read().catch(ignore);
	readFarewell().then(fail, fail);
	return {
		reliable: false,
		maxPayload: 1100,
		send(data) {
			if (last.push(data) > 8) last.shift();
			if (end || unsent > 32) return false;
			unsent++;
			writer.write(data).then(() => unsent--, ignore);
			return true;
		},
		receive: () => arrived.shift() ?? end,
		close() {
			if (end) return;
			stop("the connection is closed");
			setTimeout(hangUp, 2000);
			const farewell = new Blob(last.flatMap((data) => [Uint8Array.of(data.length, data.length >> 8), data.slice()]));
			session
				.createUnidirectionalStream()
				.then((stream) => farewell.stream().pipeTo(stream))
				.catch(ignore);
		},
	};
}
