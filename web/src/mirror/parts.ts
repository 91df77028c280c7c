import type { Catalog, Type } from "../adapt/catalog.js";
import { need } from "../wire/json.js";
import type { Described } from "../wire/schema.js";
import type { Shape } from "../wire/shape.js";

/** The fields of one of the server's components that travel together. */
export interface Part {
	index: number;
	/** It is absent if the page lacks the component. */
	type: Type | undefined;
	scope: string;
	/** Its bit among the parts of its type. */
	bit: number;
	/** Its fields as the server has them. */
	shapes: Shape[];
	/** The index of each among the page's fields, or −1. */
	fields: number[];
	/** It has items, so its encoding is kept for edits. */
	editable: boolean;
}

function partsOf({ shape, scopes }: Described, type: Type | undefined): Omit<Part, "index">[] {
	return [...new Set(scopes.length ? scopes : [""])].map((scope, i) => {
		const places = scopes.flatMap((other, place) => (other === scope ? [place] : []));
		const shapes = places.map((place) => shape.fields[place]);
		const fields = places.map((place) => type?.fields.findIndex((field) => field.place === place) ?? -1);
		return { type, scope, bit: 1 << i, shapes, fields, editable: shapes.some((field) => field.hasItems) };
	});
}

/** Returns the parts of all the server's components, in the order of their numbers. */
export function listParts({ served, bySent }: Catalog): Part[] {
	const parts = served.flatMap((sent) => (sent.kind === "component" ? partsOf(sent, bySent[sent.index]) : []));
	need(parts.length < 65536, "number of parts");
	return parts.map((part, index) => ({ ...part, index }));
}
