// Runs the crowd scenario on @colyseus/schema, and prints one JSON object like that of `dunlin bench`.
//
//	npm ci && npm run build
//	node --expose-gc dist/main.js [--setup reckoning|encoders|views] [--entities N] [--clients N] [--seconds S] [--seed N]

import { parseArgs } from "node:util";
import { type Config, run } from "./run.js";

function parse(): Config {
	const option = (value: string) => ({ type: "string", default: value }) as const;
	const { values } = parseArgs({
		options: {
			setup: option("reckoning"),
			entities: option("100000"),
			clients: option("100"),
			seconds: option("10"),
			seed: option("1"),
		},
	});
	const between = (name: keyof typeof values, least: number, most: number): number => {
		const value = Number(values[name]);
		const whole = Number.isInteger(least);
		if (!(value >= least && value <= most) || (whole && !Number.isInteger(value))) {
			throw new Error(`${name} is ${values[name]}, but must be a ${whole ? "whole " : ""}number from ${least} to ${most}`);
		}
		return value;
	};
	if (values.setup !== "reckoning" && values.setup !== "encoders" && values.setup !== "views") {
		throw new Error(`setup is ${values.setup}, but must be reckoning, encoders or views`);
	}
	return {
		setup: values.setup,
		// In a larger world, 16 bits for each axis would not keep plain positions within the tolerance.
		entities: between("entities", 1, 2_000_000),
		clients: between("clients", 1, 10_000),
		seconds: between("seconds", 0.05, 3600),
		seed: between("seed", 0, 2 ** 32 - 1),
	};
}

function main(): number {
	let config: Config;
	try {
		config = parse();
	} catch (error) {
		console.error(`colyseus: ${error instanceof Error ? error.message : error}`);
		return 2;
	}
	const figures = run(config);
	console.log(JSON.stringify({ ...config, ...figures }));
	if (figures.wrong_entities > 0) {
		console.error(`colyseus: ${figures.wrong_entities} decoded entities differ from the truth`);
		return 1;
	}
	return 0;
}

process.exitCode = main();
