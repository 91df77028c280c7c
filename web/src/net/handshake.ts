import { Catalog } from "../adapt/catalog.js";
import { Clamps } from "../adapt/clamps.js";
import { Writer } from "../wire/bits.js";
import { decodeText } from "../wire/compounds.js";
import { need } from "../wire/json.js";
import { type Described, parseSchema } from "../wire/schema.js";
import { parseWelcome, type Welcome } from "../wire/welcome.js";
import { malformed } from "./ended.js";
import type { Sender } from "./sender.js";

const WELCOME = 1;
const JOIN = 5;
const SCHEMA = 13;
const ACCEPTANCE = 14;

/** The hex digits with which a generated fingerprint begins. Its description follows them. */
const hashDigits = 16;

function parseFingerprint(fingerprint: string): Described[] {
	try {
		need(/^[\da-f]{16}/.test(fingerprint), "hash");
		return parseSchema(fingerprint.slice(hashDigits));
	} catch (cause) {
		throw new RangeError("options.fingerprint is not one that `dunlin gen ts` writes: generate the types again", { cause });
	}
}

/** The messages of a stream up to the welcome, in which the two sides settle on a schema. */
export class Handshake {
	readonly clamps = new Clamps();
	/** A page's generated types, as they would be on a server of the same build. */
	readonly own: Catalog | undefined;
	/** It is set once the server has sent its schema. */
	private adapted: Catalog | undefined;

	constructor(private readonly fingerprint: string | undefined) {
		if (fingerprint === undefined) return;
		const types = parseFingerprint(fingerprint);
		this.own = new Catalog(types, types, this.clamps);
	}

	join(sender: Sender, payload: string | Uint8Array): void {
		const hash = this.fingerprint ?? "0".repeat(hashDigits);
		const w = new Writer().bits(JOIN, 8);
		for (let i = 0; i < hashDigits; i += 2) w.bits(Number.parseInt(hash.slice(i, i + 2), 16), 8);
		sender.write(w.bytes(typeof payload === "string" ? new TextEncoder().encode(payload) : payload));
	}

	/** Takes the server's next message, and returns the welcome if it is that. */
	take(message: Uint8Array, sender: Sender): Welcome | undefined {
		const catalog = this.adapted ?? this.own;
		if (message[0] === WELCOME && catalog) return parseWelcome(message, catalog);
		if (message[0] !== SCHEMA || this.adapted) malformed(`a message begins with ${message[0]}, where a session has not begun`);
		need(message.length <= 1 + 2 ** 20, "size");
		this.adapted = new Catalog(this.own?.served, parseSchema(decodeText(message.subarray(1))), this.clamps);
		if (this.own) sender.write(new Writer().bits(ACCEPTANCE, 8));
		return undefined;
	}
}
