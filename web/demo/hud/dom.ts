/** Returns the page's element with an id. */
export function element<T extends HTMLElement = HTMLElement>(id: string, type?: new () => T): T {
	const found = document.getElementById(id);
	if (!found || !(found instanceof (type ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
	return found as T;
}

/** Sets an element's text. Nothing in the page sets markup, so no name can become any. */
export function write(id: string, text: string): void {
	const target = element(id);
	if (target.textContent !== text) target.textContent = text;
}

export const count = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

/** Returns a canvas's context, cleared and scaled to CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
	const context = canvas.getContext("2d");
	if (!context) throw new Error("the browser has no 2D canvas");
	const [width, height] = [Math.round(canvas.clientWidth * devicePixelRatio), Math.round(canvas.clientHeight * devicePixelRatio)];
	if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
	context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
	return context;
}
