import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { build } from "esbuild";

/** Serves one page. */
export async function site(html: string): Promise<{ address: string; stop(): Promise<void> }> {
	const server = createServer((_, response) => response.end(`<!doctype html><link rel="icon" href="data:,">${html}`));
	await once(server.listen(0, "127.0.0.1"), "listening");
	return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, stop: async () => void server.close() };
}

/** Serves a page that runs a script, whose path starts at the folder web. */
export async function scriptSite(script: string): ReturnType<typeof site> {
	const built = await build({ entryPoints: [script], bundle: true, write: false });
	return site(`<meta charset="utf-8"><body style="margin:0"><script>${built.outputFiles[0].text}</script>`);
}
