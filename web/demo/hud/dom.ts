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
