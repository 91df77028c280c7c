import { findChromium } from "./browsers.js";
import { expect, findColour, test } from "./harness.js";
import { site } from "./site.js";
import { openTab } from "./tab.js";

test("a missing browser is an error that says what to do", () => {
	expect(() => findChromium({ PATH: "" })).toThrow(/apt-get install chromium.*DUNLIN_CHROMIUM/);
	expect(() => findChromium({ ...process.env, DUNLIN_CHROMIUM: "no-such-browser" })).toThrow(/"no-such-browser"/);
});

test("errors and requests to another server are faults", async ({ browser, running }) => {
	const other = await site("");
	const own = await site(`<img src="http://${other.address}/a.png"><script>console.error("one"); throw Error("two")</script>`);
	running.push(other, own);
	const faults: string[] = [];
	await (await openTab(browser, own.address, faults)).close();
	for (const fault of ["console error: one", "uncaught: Error: two", `foreign request: http://${other.address}/a.png`]) {
		expect(faults.join("\n")).toContain(fault);
	}
});

test("WebGL draws", async ({ open, running }) => {
	const own = await site(`<body style="margin:10px"><canvas id="c" width="20" height="30"></canvas>
		<script>const gl = c.getContext("webgl2"); gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)</script>`);
	running.push(own);
	expect(await findColour(await open(own), 0xff0000)).toMatchObject({ count: 600, left: 10, right: 29, top: 10, bottom: 39 });
});
