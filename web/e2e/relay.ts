import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A TCP relay in front of a server, for pulling the cable. */
export interface Relay {
	/** The HOST:PORT to open the page at. */
	address: string;
	/** Drops every connection. New ones get no answer until `mend`. */
	cut(): void;
	mend(): void;
	stop(): Promise<void>;
}

export async function startRelay(target: string): Promise<Relay> {
	const [host, port] = target.split(":");
	const sockets = new Set<Socket>();
	// Refusing them instead would make the browser log an error.
	let waiting: Socket[] | undefined;

	const track = (socket: Socket) => {
		sockets.add(socket);
		return socket
			.setNoDelay()
			.on("error", () => socket.destroy())
			.on("close", () => sockets.delete(socket));
	};
	const forward = (near: Socket) => {
		if (near.destroyed) return;
		const far = track(connect(Number(port), host));
		near.on("close", () => far.end()).pipe(far);
		far.on("close", () => near.end()).pipe(near);
	};
	const server = createServer((near) => (waiting ? waiting.push(track(near)) : forward(track(near))));
	await once(server.listen(0, "127.0.0.1"), "listening");

	const cut = () => {
		waiting = [];
		for (const socket of sockets) socket.destroy();
	};
	return {
		address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
		cut,
		mend() {
			waiting?.forEach(forward);
			waiting = undefined;
		},
		async stop() {
			cut();
			await once(server.close(), "close");
		},
	};
}
