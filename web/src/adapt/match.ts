import type { Named } from "../wire/shape.js";

/**
 * Returns, for each of a page's types or fields, the place of the server's that is the same, or −1. Present names go
 * first, and then former ones, of either side.
 */
export function match(own: Named[], sent: Named[]): number[] {
	const byName = new Map(sent.flatMap(({ name, was }, place) => [name, ...was].map((each) => [each, place] as const)));
	const places = own.map(() => -1);
	const taken = new Set<number>();
	const pair = (i: number, name: string) => {
		const place = byName.get(name);
		if (place === undefined || places[i] >= 0 || taken.has(place)) return;
		places[i] = place;
		taken.add(place);
	};
	for (const [i, { name }] of own.entries()) if (sent[byName.get(name) ?? -1]?.name === name) pair(i, name);
	for (const [i, { name }] of own.entries()) pair(i, name);
	for (const [i, { was }] of own.entries()) for (const name of was) pair(i, name);
	return places;
}
