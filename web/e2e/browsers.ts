import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, firefox } from "playwright-core";

const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

function runnable(path: string): boolean {
	try {
		accessSync(path, constants.X_OK);
		return true;
	} catch {
		return false;
	}
}

/** Returns the path of the browser that DUNLIN_CHROMIUM names, or else of the first on the PATH. */
export function findChromium(env: NodeJS.ProcessEnv): string {
	const set = env.DUNLIN_CHROMIUM;
	if (set) {
		if (!runnable(set)) throw new Error(`DUNLIN_CHROMIUM is ${JSON.stringify(set)}, which is not the path of a program`);
		return set;
	}
	const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
	const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(runnable);
	if (!found) {
		throw new Error(
			`The browser tests need Chromium, and none of ${names.join(", ")} is on the PATH. ` +
				`Install it (on Debian, "apt-get install chromium"), or set DUNLIN_CHROMIUM to its path.`,
		);
	}
	return found;
}

/** Whether the tests run in Firefox, whose path DUNLIN_FIREFOX then is. */
export const inFirefox = Boolean(process.env.DUNLIN_FIREFOX);

/** Starts a browser that draws in software and can look up no host. */
export function launch(): Promise<Browser> {
	if (inFirefox) {
		// Firefox has WebGL only with a display, such as Xvfb's. Playwright drives it by WebDriver BiDi, and its 1.66 with a command that it lacks.
		const firefoxUserPrefs = { "webgl.force-enabled": true, "network.proxy.type": 0, "network.dns.forceResolve": "127.0.0.1" };
		return firefox.launch({
			channel: "moz-firefox",
			executablePath: process.env.DUNLIN_FIREFOX,
			headless: false,
			firefoxUserPrefs,
		});
	}
	return chromium.launch({
		executablePath: findChromium(process.env),
		args: [
			"--use-angle=swiftshader",
			"--enable-unsafe-swiftshader",
			"--disable-accelerated-2d-canvas",
			"--no-proxy-server",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
		],
	});
}
