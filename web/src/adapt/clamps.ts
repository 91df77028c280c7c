/** Counts the values that did not fit on their way between two schemas. */
export class Clamps {
	count = 0;
	private readonly warned = new Set<string>();

	note(field: string): void {
		this.count++;
		if (this.warned.has(field)) return;
		this.warned.add(field);
		console.warn(`dunlin: a value of ${field} was clamped, since the server has another schema`);
	}
}
