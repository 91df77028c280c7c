import type { Client } from "dunlin";
import type { Game } from "../game.gen.js";
import { sides } from "../palette.js";
import { count, element, write } from "./dom.js";
import { say } from "./status.js";

const maxNameBytes = 48;

/** Cuts a name to what the server takes, in whole characters. */
export function fitName(name: string): string {
	return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(maxNameBytes)).read);
}

/** Keeps the captains' names and scores on screen, and lets the player's own be changed. */
export function showScores(client: Client<Game>, team: number): void {
	const fleets = client.component("Fleet");
	const show = (row: number) => {
		const fleet = fleets.get(row);
		if (!fleet) return;
		write(`captain-${fleet.Team}`, fleet.Captain || "Computer");
		write(`score-${fleet.Team}`, count(fleet.Score));
	};
	client.onAdd(show);
	client.onChange("Fleet", show);

	document.body.dataset.team = String(team);
	write("role", team ? `You command the ${sides[team].name} fleet` : "You are watching: both fleets have captains");
	const field = element("name", HTMLInputElement);
	field.addEventListener("change", () => {
		field.blur();
		if (client.state === "ended") say("the session is over");
		else client.send("Rename", { Name: fitName(field.value) });
	});
}
