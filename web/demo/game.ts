export interface Vec2 {
	X: number;
	Y: number;
}
export interface Seat {
	Team: number;
	Ticket: string;
	Front: Vec2;
	Sight: number;
	FortRadius: number;
}
export interface Chart {
	Size: number;
	Cells: number;
	Land: boolean[];
}
export interface Game {
	components: {
		Health: { Percent: number };
		Fleet: { Team: number; Captain: string; Score: number };
		Waypoints: { Points: Vec2[] };
	};
	commands: { Move: { Ships: number[]; To: Vec2; Queue: boolean }; Build: { At: Vec2 }; Rename: { Name: string } };
	events: { Chart: Chart; Seat: Seat; Shot: { To: Vec2; Flight: number }; Pulse: { Entities: number; TickMs: number } };
	input: never;
}
