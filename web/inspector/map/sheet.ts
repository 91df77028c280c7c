import type { FlatCamera } from "../../src/page/camera.js";

/** A canvas that is drawn again only when it is out of date. Its pen works in CSS pixels. */
export class Sheet {
	readonly pen: CanvasRenderingContext2D;
	/** How the camera was when the sheet was drawn. */
	private drawnFor = "";

	constructor(
		private readonly canvas: HTMLCanvasElement,
		readonly camera: FlatCamera,
	) {
		this.pen = canvas.getContext("2d") as CanvasRenderingContext2D;
	}

	invalidate(): void {
		this.drawnFor = "";
	}

	/** Reports whether the sheet has to be drawn, and if so clears it. */
	begin(): boolean {
		const { x, y, scale, width, height } = this.camera;
		const present = [x, y, scale, width, height, devicePixelRatio].join();
		if (present === this.drawnFor) return false;
		this.drawnFor = present;
		this.canvas.width = width * devicePixelRatio;
		this.canvas.height = height * devicePixelRatio;
		this.pen.scale(devicePixelRatio, devicePixelRatio);
		return true;
	}

	shows(x: number, y: number): boolean {
		const { camera } = this;
		return Math.abs(x - camera.x) * camera.scale < camera.width / 2 && Math.abs(y - camera.y) * camera.scale < camera.height / 2;
	}

	/** Runs some drawing in the world's units, counted from an origin. */
	inWorld(originX: number, originY: number, draw: (pixel: number) => void): void {
		const { pen, camera } = this;
		pen.save();
		pen.transform(camera.scale, 0, 0, -camera.scale, camera.screenX(originX), camera.screenY(originY));
		draw(1 / camera.scale);
		pen.restore();
	}
}
