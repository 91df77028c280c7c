import type { FlatCamera } from "dunlin/page";

/** Draws lines at round coordinates, with their numbers along two edges. */
export function drawGrid(g: CanvasRenderingContext2D, camera: FlatCamera): void {
	const { width, height, scale } = camera;
	const least = 90 / scale;
	const power = Math.floor(Math.log10(least));
	const step = 10 ** power * ([1, 2, 5].find((n) => n * 10 ** power >= least) ?? 10);
	const each = (middle: number, pixels: number, f: (at: number, label: string) => void) => {
		const first = Math.ceil((middle - pixels / 2 / scale) / step);
		for (let i = 0; i <= pixels / scale / step; i++) {
			const at = (first + i) * step;
			f(at, at.toFixed(Math.max(0, -Math.floor(Math.log10(step)))));
		}
	};
	g.beginPath();
	g.fillStyle = "#66778a";
	each(camera.x, width, (at, label) => {
		const x = Math.round(camera.screenX(at));
		g.rect(x, 0, 1, height);
		if (x > 50) g.fillText(label, x + 5, height - 6);
	});
	each(camera.y, height, (at, label) => {
		const y = Math.round(camera.screenY(at));
		g.rect(0, y, width, 1);
		if (y < height - 20) g.fillText(label, 6, y - 5);
	});
	g.fillStyle = "#ffffff0f";
	g.fill();
}
