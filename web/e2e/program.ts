import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** The root of the repository. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a command to its end. It rejects, with the output, if that fails. */
export const run = promisify(execFile);

/** Builds a Go package, such as "./cmd/dunlin", into a folder, and returns the program's path. */
export async function buildGo(pkg: string, folder: string): Promise<string> {
	const path = join(folder, `${pkg.replace(/\W/g, "_")}.exe`);
	await run("go", ["build", "-o", path, pkg], { cwd: root });
	return path;
}

/** A running server. */
export interface Program {
	/** Its HOST:PORT. */
	address: string;
	/** All that it has printed so far. */
	output(): string;
	/** Interrupts it, and waits for its end. It rejects if the program had ended by itself. */
	stop(): Promise<void>;
}

/** Starts a program, and waits until it prints an address on 127.0.0.1. */
export async function start(path: string, args: string[]): Promise<Program> {
	const child = spawn(path, args, { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
	const ended = once(child, "close");
	let output = "";
	const died = () => new Error(`the server ended by itself, with status ${child.exitCode}:\n${output}`);
	const address = await new Promise<string>((resolve, reject) => {
		for (const stream of [child.stdout, child.stderr]) {
			stream.setEncoding("utf8").on("data", (text: string) => {
				output += text;
				const found = output.match(/(127\.0\.0\.1:[1-9]\d*)\D/);
				if (found) resolve(found[1]);
			});
		}
		ended.then(() => reject(died()), reject);
	});
	return {
		address,
		output: () => output,
		async stop() {
			if (!child.killed && !child.kill("SIGINT")) throw died();
			const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
			await ended;
			clearTimeout(force);
		},
	};
}
