// Stands for the file that dunlin gen ts writes, for the game of docs/reference/heroes.md.
type Vec2 = { X: number; Y: number };

export interface Game {
	components: { Runner: { Velocity: Vec2 } };
	commands: Record<never, never>;
	events: Record<never, never>;
	input: { Move: Vec2; Fire: boolean };
}

export declare const fingerprint: string;
