import { MapCamera } from "dunlin/three";
import { ColorManagement, DirectionalLight, Fog, HemisphereLight, LinearSRGBColorSpace, Scene, WebGLRenderer } from "three";
import type { Shore } from "../chart.js";
import { haze } from "../palette.js";
import { Air, sun } from "./air.js";
import { hills } from "./hills.js";
import { Pen } from "./pen.js";
import { Sea } from "./sea.js";
import { Sparks } from "./sparks.js";

/** Returns a renderer that takes colours as they are written, or nothing if the browser has no WebGL. */
export function newRenderer(canvas: HTMLCanvasElement): WebGLRenderer | undefined {
	const probe = document.createElement("canvas").getContext("webgl2");
	if (!probe) return undefined;
	const device = probe.getParameter(probe.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? probe.RENDERER);
	probe.getExtension("WEBGL_lose_context")?.loseContext();
	// Smooth edges cost little on a graphics card, and much without one. They cannot be turned off later.
	const antialias = !/swiftshader|llvmpipe|software|basic render/i.test(device);
	const renderer = new WebGLRenderer({ canvas, context: canvas.getContext("webgl2", { alpha: false, antialias }) ?? undefined });
	ColorManagement.enabled = false;
	renderer.outputColorSpace = LinearSRGBColorSpace;
	renderer.setClearColor(haze);
	return renderer;
}

/** The scenery and the camera: all that is drawn in three dimensions but the entities. */
export class Scenery {
	readonly scene = new Scene();
	readonly rig: MapCamera;
	readonly air: Air;
	readonly pen: Pen;
	readonly sparks = new Sparks();
	private readonly sea: Sea;
	private readonly fog = new Fog(haze);

	constructor(
		private readonly renderer: WebGLRenderer,
		shore: Shore,
	) {
		const bounds = { left: 0, bottom: 0, right: shore.size, top: shore.size };
		this.rig = new MapCamera(renderer.domElement, { bounds, distance: 230, nearest: 35, farthest: 1500, pitch: [0.36, 1.05] });
		this.pen = new Pen(this.rig);
		this.air = new Air(shore.size);
		this.sea = new Sea(shore, this.air);
		const sunlight = new DirectionalLight("#ffe9c4", 1.0);
		const sky = new HemisphereLight("#ffffff", "#dbe4ea", 2.85);
		sunlight.position.copy(sun);
		sky.position.set(0, 0, 1);
		this.scene.add(this.sea, hills(shore, this.air), this.sparks, this.pen, sunlight, sky);
		this.scene.fog = this.fog;
	}

	/** Fits the picture to the window. */
	resize(pixelRatio: number): void {
		const { renderer, rig } = this;
		rig.update();
		const { width, height } = renderer.domElement;
		if (width === Math.floor(rig.width * pixelRatio) && height === Math.floor(rig.height * pixelRatio)) return;
		renderer.setDrawingBufferSize(rig.width, rig.height, pixelRatio);
	}

	/** Device pixels per metre, one metre away. */
	get focalLength(): number {
		return this.rig.focalLength * this.renderer.getPixelRatio();
	}

	draw(time: number, seconds: number): void {
		this.fog.near = 100 + 1.2 * this.rig.distance;
		this.fog.far = 900 + 3 * this.rig.distance;
		this.air.uniforms.hazeRange.value.set(this.fog.near, this.fog.far);
		this.sea.update(time);
		this.sparks.update(seconds, this.focalLength);
		this.pen.commit();
		this.renderer.render(this.scene, this.rig.camera);
	}
}
