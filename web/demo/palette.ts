/** Sides are by their team number. Nought is neutral, and a spectator. */
export const sides = [
	{ name: "", colour: "#fff6e6" },
	{ name: "red", colour: "#ff5544" },
	{ name: "gold", colour: "#ffc62e" },
] as const;

/** For colouring by band: actors, instances and points. */
export const bandColours = ["#7dff6b", "#ff9b3d", "#c9a6ff"] as const;

export const haze = "#b9d3d6";
