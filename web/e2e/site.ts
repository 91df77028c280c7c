import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Serves one page. */
export async function site(html: string): Promise<{ address: string; stop(): Promise<void> }> {
	const server = createServer((_, response) => response.end(`<!doctype html><link rel="icon" href="data:,">${html}`));
	await once(server.listen(0, "127.0.0.1"), "listening");
	return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, stop: async () => void server.close() };
}
