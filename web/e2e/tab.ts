import type { Browser, Page } from "playwright-core";

export interface TabOptions {
	/** What follows the address. By default "/". */
	path?: string;
	/** The size of the page. By default 800 × 500, since every pixel is drawn in software. */
	width?: number;
	height?: number;
	/** Gives the tab a touch screen in place of a mouse. */
	touch?: boolean;
	/** Errors that the test brings about. Firefox reports those of its sockets as uncaught. */
	expected?: RegExp;
	/** Runs before the page loads. */
	prepare?: (page: Page) => Promise<unknown>;
}

/** Opens a server's page, with storage of its own. What it does wrong is added to `faults`. */
export async function openTab(browser: Browser, address: string, faults: string[], options: TabOptions = {}): Promise<Page> {
	const { path = "/", width = 800, height = 500, touch = false, expected } = options;
	const page = await browser.newPage({ viewport: { width, height }, hasTouch: touch, isMobile: touch });
	const foreign = (url: URL) => url.host !== "" && url.host !== address;
	page.setDefaultTimeout(60_000);
	page.on("console", (message) => {
		if (message.type() === "error" && !expected?.test(message.text())) faults.push(`console error: ${message.text()}`);
	});
	page.on("pageerror", (error) => expected?.test(error.message) || faults.push(`uncaught: ${error.stack || error.message}`));
	page.on("crash", () => faults.push("the page crashed"));
	page.on("websocket", (socket) => foreign(new URL(socket.url())) && faults.push(`foreign request: ${socket.url()}`));
	await page.route(foreign, (route) => {
		faults.push(`foreign request: ${route.request().url()}`);
		return route.abort();
	});
	await options.prepare?.(page);
	await page.goto(`http://${address}${path}`);
	return page;
}

/** Waits until a page has drawn some more frames. */
export async function frames(page: Page, count: number): Promise<void> {
	await page.evaluate(async (n) => {
		while (n-- > 0) await new Promise(requestAnimationFrame);
	}, count);
}

/** Where some pixels are: how many, their mean, and their bounds. */
export interface Patch {
	count: number;
	x: number;
	y: number;
	left: number;
	right: number;
	top: number;
	bottom: number;
}

/** Finds the pixels of a screenshot that are within `tolerance` of a colour, 0xRRGGBB, in each channel. */
export async function findColour(page: Page, colour: number, tolerance = 12): Promise<Patch> {
	const png = (await page.screenshot()).toString("base64");
	return page.evaluate(
		async ([png, colour, tolerance]) => {
			const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
			const context = new OffscreenCanvas(image.width, image.height).getContext("2d") as OffscreenCanvasRenderingContext2D;
			context.drawImage(image, 0, 0);
			const { data, width } = context.getImageData(0, 0, image.width, image.height);
			const p = { count: 0, x: 0, y: 0, left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
			const near = (i: number, shift: number) => Math.abs(data[i] - ((colour >> shift) & 255)) <= tolerance;
			for (let i = 0; i < data.length; i += 4) {
				if (!near(i, 16) || !near(i + 1, 8) || !near(i + 2, 0)) continue;
				const x = (i / 4) % width;
				const y = Math.floor(i / 4 / width);
				p.count++;
				p.x += (x - p.x) / p.count;
				p.y += (y - p.y) / p.count;
				p.left = Math.min(p.left, x);
				p.right = Math.max(p.right, x);
				p.top = Math.min(p.top, y);
				p.bottom = Math.max(p.bottom, y);
			}
			return p;
		},
		[png, colour, tolerance] as const,
	);
}
