import type { Client } from "dunlin";
import type { Game } from "../game.gen.js";
import { sides } from "../palette.js";
import { count, element, write } from "./dom.js";
import { say } from "./remark.js";

const maxNameBytes = 48;

const names = ["Avocet", "Curlew", "Godwit", "Plover", "Sanderling", "Turnstone", "Whimbrel"];

/** Returns the player's name. The tab's history keeps it, so that it outlasts a reload and a restart of the server. */
export function ownName(): string {
	const asked = history.state?.name ?? new URLSearchParams(location.search).get("name")?.trim();
	return keepName(asked || `Captain ${names[Math.floor(Math.random() * names.length)]}`);
}

/** Cuts a name to what the server takes, in whole characters, and keeps it. */
function keepName(wanted: string): string {
	const name = wanted.slice(0, new TextEncoder().encodeInto(wanted, new Uint8Array(maxNameBytes)).read);
	history.replaceState({ name }, "");
	return name;
}

/** Keeps the captains' names and scores on screen, lets the player's own be changed, and offers a spectator a free fleet. */
export function showScores(client: Client<Game>, team: number): void {
	const fleets = client.component("Fleet");
	const vacant = new Set<number>();
	const show = (row: number) => {
		const fleet = fleets.get(row);
		if (!fleet) return;
		write(`captain-${fleet.Team}`, fleet.Captain || "Computer");
		write(`score-${fleet.Team}`, count(fleet.Score));
		if (fleet.Captain) vacant.delete(fleet.Team);
		else vacant.add(fleet.Team);
		element("claim").hidden = team !== 0 || vacant.size === 0;
	};
	client.onAdd(show);
	client.onChange("Fleet", show);

	document.body.dataset.team = String(team);
	write("role", team ? `You command the ${sides[team].name} fleet` : "You are watching, and see what both fleets see");
	const field = element("name", HTMLInputElement);
	field.value = ownName();
	field.addEventListener("change", () => {
		field.blur();
		if (!client.ended) client.send("Rename", { Name: keepName(field.value) });
	});
	element("claim").addEventListener("click", async () => {
		const refusal = await client.ask("Claim", { Name: ownName() });
		if (refusal) say(refusal);
		else location.reload(); // the page comes back as the same player, with its new seat
	});
}
