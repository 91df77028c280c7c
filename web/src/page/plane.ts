/** A place on the ground, or a point of the screen in CSS pixels from the top left corner of a canvas. */
export interface Spot {
	x: number;
	y: number;
}

/** A rectangle of the ground. */
export interface Bounds {
	left: number;
	bottom: number;
	right: number;
	top: number;
}

/** A camera, as `Gestures` and a `Minimap` move it. */
export interface Movable {
	/** The size of its picture, in CSS pixels. */
	readonly width: number;
	readonly height: number;
	/** Moves so that the ground at one point of the screen comes to another. */
	pan(from: Spot, to: Spot): void;
	/** Makes things so many times larger, and keeps the ground at a point of the screen there. */
	zoom(factor: number, at: Spot): void;
	/** Turns anticlockwise. */
	turn?(radians: number): void;
	/** Puts a place in the middle of the screen. */
	moveTo(x: number, y: number): void;
	/** Returns the place under a point of the screen. */
	toWorld(screen: Spot): Spot;
}

export function clamp(value: number, least: number, most: number): number {
	return Math.min(Math.max(value, least), most);
}

/** Gives a canvas a pixel for each of the screen's, clears it, and returns its context, which then goes by CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
	const context = canvas.getContext("2d");
	if (!context) throw new Error("the canvas has no 2D context");
	const width = Math.round(canvas.clientWidth * devicePixelRatio);
	const height = Math.round(canvas.clientHeight * devicePixelRatio);
	if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
	context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
	return context;
}
