import { type Style, styles } from "dunlin";
import type { Weather } from "../link.js";
import { bandColours } from "../palette.js";
import { element, write } from "./dom.js";

const smoothings: Record<string, [Style, string]> = {
	extrapolate: [styles.extrapolated, "Draws the present, and eases errors away."],
	buffer: [styles.buffered, "Draws the past, and so knows what is next."],
	blend: [styles.blended, "Closes each correction at a steady rate."],
	offset: [styles.offset, "Eases errors away more slowly."],
	none: [styles.none, "Jumps at every correction."],
};

/** The settings that the player can play with. */
export class Panel {
	readonly weather: Weather = { latency: 0, jitter: 0, loss: 0 };
	private readonly truthBox = element("truth", HTMLInputElement);
	private readonly bandBox = element("colours", HTMLInputElement);
	private readonly detailList = element("detail", HTMLSelectElement);

	constructor() {
		this.slider("latency", "ms", 1);
		this.slider("jitter", "ms", 1);
		this.slider("loss", "%", 0.01);
		bandColours.forEach((colour, band) => {
			document.body.style.setProperty(`--band-${band}`, colour);
		});
		if (innerWidth <= 980) element("panel", HTMLDetailsElement).open = false;
	}

	get truth(): boolean {
		return this.truthBox.checked;
	}

	get colourByBand(): boolean {
		return this.bandBox.checked;
	}

	/** The level of detail that the player has chosen, if any. */
	get detail(): number | undefined {
		return this.detailList.value ? Number(this.detailList.value) : undefined;
	}

	/** Calls f with the smoothing style, now and whenever it changes. */
	onSmoothing(f: (style: Style) => void): void {
		const list = element("smoothing", HTMLSelectElement);
		const apply = () => {
			const [style, meaning] = smoothings[list.value];
			write("smoothing-means", meaning);
			f(style);
		};
		list.addEventListener("change", apply);
		apply();
	}

	private slider(name: keyof Weather, unit: string, scale: number): void {
		const input = element(name, HTMLInputElement);
		const apply = () => {
			this.weather[name] = input.valueAsNumber * scale;
			write(`${name}-value`, `${input.value} ${unit}`);
		};
		input.addEventListener("input", apply);
		apply();
	}
}
