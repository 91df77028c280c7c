/** What the server says of its recording, in recording.json. */
export interface Recording {
	name: string;
	min: { X: number; Y: number };
	max: { X: number; Y: number };
	duration: number;
	loop: boolean;
	replay: boolean;
}
