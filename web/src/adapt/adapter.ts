import type { Form } from "../wire/scalars.js";
import type { Shape } from "../wire/shape.js";
import type { Clamps } from "./clamps.js";
import { adaptedList, adaptedMap, adaptedStruct, type Collection, type Field } from "./containers.js";
import { converted, family } from "./convert.js";
import { defaulted } from "./defaults.js";
import { match } from "./match.js";

/** Joins the shapes of one of a page's types with the server's, as "Adapting" in docs/reference/wire-values.md says. */
export class Adapter {
	/** The two sides do not have the very same values. Another order or another name makes no difference. */
	differs = false;

	constructor(
		private readonly clamps: Clamps,
		/** It adds those that it finds. */
		private readonly conflicts: string[],
	) {}

	/** Pairs the fields of two structs. */
	pairFields(own: Shape, sent: Shape, path: string): Field[] {
		const places = match(own.fields, sent.fields);
		this.differs ||= places.includes(-1) || places.length !== sent.fields.length;
		return own.fields.map((field, i) => {
			const place = places[i];
			const form = place < 0 ? defaulted(field) : this.adapt(field, sent.fields[place], `${path}.${field.name}`);
			return { own: field, place, form };
		});
	}

	/** Returns the form of a struct whose fields have been paired. */
	joinFields(own: Shape, sent: Shape, fields: Field[]): Form {
		const same = ({ own: { name }, form }: Field, i: number) => name === sent.fields[i].name && form === sent.fields[i].form;
		return fields.length === sent.fields.length && fields.every(same) ? sent.form : adaptedStruct(own, sent, fields);
	}

	/** Returns the server's own form wherever that will do, so what has not changed costs nothing more. */
	private adapt(own: Shape, sent: Shape, path: string): Form {
		if (family(own) !== family(sent) && !(own.names && sent.names)) {
			this.conflicts.push(`${path}: the client has ${family(own)}, the server has ${family(sent)}`);
			return own.form;
		}
		const alike = own.layout === sent.layout;
		const clamped = () => this.clamps.note(path);
		this.differs ||= !alike;
		if (own.type === "struct") return this.joinFields(own, sent, this.pairFields(own, sent, path));
		if (!own.of || !sent.of) return alike ? sent.form : converted(own, sent, clamped);
		if (own.type === "map") {
			const entry = this.pairFields(own.of, sent.of, `${path}[]`);
			const same = alike && entry.every(({ form }, i) => form === sent.of?.fields[i].form);
			return same ? sent.form : adaptedMap(own, sent as Collection, entry, this.clamps, clamped);
		}
		const item = this.adapt(own.of, sent.of, `${path}[]`);
		return alike && item === sent.of.form ? sent.form : adaptedList(own as Collection, sent as Collection, item, clamped);
	}
}
