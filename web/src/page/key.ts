const name = "dunlin key";
let key: Uint8Array | undefined;

/**
 * Returns the secret by which this tab is the same player after a reload. It lies in the tab's storage only while the page
 * is out of sight, since a tab that is duplicated gets a copy of that storage, and should be a player of its own.
 */
export function tabKey(): Uint8Array {
	if (key) return key;
	const made = crypto.getRandomValues(new Uint8Array(16));
	try {
		const kept = sessionStorage.getItem(name)?.split(",").map(Number);
		if (kept?.length === made.length) made.set(kept);
		const store = () => sessionStorage.setItem(name, made.join());
		const follow = () => (document.hidden ? store() : sessionStorage.removeItem(name));
		follow();
		document.addEventListener("visibilitychange", follow);
		addEventListener("pagehide", store);
	} catch {
		// The player has turned storage off, and is a new one after each reload.
	}
	key = made;
	return key;
}
