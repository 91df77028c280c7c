// Compiles the modules and types that go into the npm package.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true }); // or a removed source would live on
execSync("tsc -p tsconfig.dist.json", { stdio: "inherit" });
