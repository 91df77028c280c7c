// Builds bench/frame.ts, and has the Go benchmark run it beside the Go client. Arguments go to "go test".
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { buildSync } from "esbuild";

const outfile = resolve("node_modules/.cache/frame.mjs");
buildSync({ entryPoints: ["bench/frame.ts"], bundle: true, format: "esm", platform: "node", target: "es2022", outfile });
const args = ["test", "-run", "^$", "-bench", "BrowserFrame", "-benchtime", "400x", ...process.argv.slice(2), "../represent"];
const { status, error } = spawnSync("go", args, { stdio: "inherit", env: { ...process.env, DUNLIN_BROWSER_BENCH: outfile } });
if (error) throw error;
process.exitCode = status ?? 1;
