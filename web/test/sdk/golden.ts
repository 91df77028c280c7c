import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export function bytes(base64: string): Uint8Array {
	return new Uint8Array(Buffer.from(base64, "base64"));
}

/** Reads a file that `go test ./web/test/game -update` wrote. */
export function golden<T>(name: string): T {
	const text = gunzipSync(readFileSync(new URL(`../../testdata/${name}.json.gz`, import.meta.url))).toString();
	return JSON.parse(text, (_, value) => {
		if (value?.$big !== undefined) return BigInt(value.$big);
		if (value?.$map !== undefined) return new Map(value.$map);
		return value?.$bytes === undefined ? value : bytes(value.$bytes);
	});
}

const byKey = (map: Map<unknown, unknown>) => Object.fromEntries([...map].map(([key, value]) => [`${typeof key} ${key}`, value]));

/** Returns the first place where two values differ, numbers by more than a tolerance, or "". */
export function difference(got: unknown, want: unknown, tolerance: number, path = ""): string {
	if (typeof got === "number" && typeof want === "number" && Math.abs(got - want) <= tolerance) return "";
	if (got instanceof Map !== want instanceof Map) return `${path} is a Map on one side only`;
	if (got instanceof Map && want instanceof Map) return difference(byKey(got), byKey(want), tolerance, path);
	if (got && want && typeof got === "object" && typeof want === "object") {
		for (const key of new Set([...Object.keys(got), ...Object.keys(want)])) {
			const found = difference(Reflect.get(got, key), Reflect.get(want, key), tolerance, `${path}.${key}`);
			if (found) return found;
		}
		return "";
	}
	const show = (value: unknown) => JSON.stringify(value, (_, v) => (typeof v === "bigint" ? `${v}n` : v));
	return got === want ? "" : `${path} is ${show(got)}, not ${show(want)}`;
}
