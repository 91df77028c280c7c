import type { Client, Column } from "dunlin";
import { Level, points, type Shape, type Stage, type StageLook, skinned } from "dunlin/three";
import { AnimationClip, Color, DoubleSide, Mesh, MeshBasicMaterial, NumberKeyframeTrack, ShaderMaterial } from "three";
import type { Detail } from "../detail.js";
import type { Game } from "../game.gen.js";
import { bandColours } from "../palette.js";
import type { Air } from "./air.js";
import { bird } from "./models.js";
import { hash } from "./noise.js";

// A point is never smaller than a pixel, so a bird that should be is made fainter.
const vertexShader = `
	uniform float focalLength; uniform vec2 hazeRange;
	varying vec4 tint;
	void main() {
		vec4 seen = modelViewMatrix * vec4(position, 1.0);
		float pixels = 0.45 * focalLength / -seen.z;
		gl_Position = projectionMatrix * seen;
		gl_PointSize = clamp(pixels, 1.0, 4.0);
		tint = vec4(color, clamp(1.3 * pixels, 0.5, 0.9) * (1.0 - smoothstep(hazeRange.x, hazeRange.y, length(seen.xyz))));
	}`;
const fragmentShader = "varying vec4 tint; void main() { gl_FragColor = tint; }";

/** How the birds are shown: near ones as instances that beat their wings, and the rest as points. */
export class BirdLook {
	private readonly look: StageLook;
	private readonly winged = wingedBird();
	private readonly dots: Shape;
	private readonly focalLength = { value: 1 };
	private readonly bandTints = bandColours.map((colour) => new Color(colour));
	/** A shape that draws nothing in the low band. */
	private readonly nothing: Shape;
	/** Each row's place in the sample, from 0 to 1, and whether that leaves it out. */
	private readonly ranks: Column<Float32Array>;
	private readonly skipped: Column<Uint8Array>;
	private share = 1;
	private maxPoints = Infinity;
	private byBand = false;

	constructor(
		private readonly stage: Stage,
		private readonly client: Client<Game>,
		air: Air,
	) {
		const uniforms = { focalLength: this.focalLength, hazeRange: air.uniforms.hazeRange };
		this.dots = points(
			new ShaderMaterial({ uniforms, vertexShader, fragmentShader, vertexColors: true, transparent: true, depthWrite: false }),
		);
		this.nothing = { ...this.dots, meshes: [{ ...this.dots.meshes[0], min: 2 }] };
		this.ranks = client.column(Float32Array, 1, -1);
		this.skipped = client.column(Uint8Array);
		this.look = stage.show("bird", {});
		// Wing beats are for the eye only, so the page makes up their phases, and they cost no bytes.
		const starts = client.column(Float64Array);
		stage.representation.setAnimation(client.column(Float64Array), starts);
		client.onAdd((row) => {
			if (client.template(row) !== "bird") return;
			starts.data[row] = -10 * hash(client.ids[row], 0);
			this.ranks.data[row] = hash(client.ids[row], 1);
		});
	}

	restyle(detail: Detail, byBand: boolean): void {
		this.byBand = byBand;
		this.maxPoints = detail.points;
		this.look.setStyle({
			medium: { to: 320, unseen: 1, max: detail.birds, mesh: this.winged },
			low: { to: 6000, unseen: 1, mesh: this.dots },
			radius: 2,
			hold: 0.2,
		});
	}

	update(focalLength: number): void {
		this.focalLength.value = focalLength;
		this.sample();
		this.tint();
	}

	/** Thins the points out evenly. The band's own `max` would keep only the nearest flocks. */
	private sample(): void {
		const { representation } = this.stage;
		const { levels } = representation;
		const [ranks, skipped] = [this.ranks.data, this.skipped.data];
		let wanted = 0;
		for (let row = 0, count = this.client.count; row < count; row++) {
			if (levels[row] === Level.low) wanted++;
			const skip = ranks[row] > this.share ? 1 : 0;
			if (skip === skipped[row]) continue;
			skipped[row] = skip;
			representation.swapMesh(row, Level.low, skip ? this.nothing : undefined);
		}
		this.share = this.maxPoints / Math.max(wanted, 1);
	}

	/** A flock of dunlins flashes from dark to white as it wheels, and shows backs or bellies. */
	private tint(): void {
		const { count, velocities } = this.client;
		const { data, levels } = this.stage.representation;
		const skipped = this.skipped.data;
		for (let row = 0; row < count; row++) {
			if (skipped[row] && levels[row] >= Level.low) continue;
			if (this.byBand) {
				this.bandTints[Math.min(levels[row], Level.low)].toArray(data, 8 * row);
				continue;
			}
			const back = Math.min(Math.max(0.09 * velocities[3 * row] + 0.15 * velocities[3 * row + 2] - 0.2, 0), 1);
			data[8 * row] = 1 - 0.5 * back;
			data[8 * row + 1] = 1 - 0.45 * back;
			data[8 * row + 2] = 1 - 0.36 * back;
		}
	}
}

/** Its one clip is three wing beats and a glide. */
function wingedBird(): Shape {
	const geometry = bird(-0.45);
	geometry.morphAttributes.position = [bird(0.65).attributes.position];
	const model = new Mesh(geometry, new MeshBasicMaterial({ vertexColors: true, side: DoubleSide }));
	const times = [0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1, 1.5];
	const wings = new NumberKeyframeTrack(".morphTargetInfluences[0]", times, [0.6, 1, 0, 1, 0, 1, 0, 0.6, 0.6]);
	return skinned(model, [new AnimationClip("fly", -1, [wings])], { tinted: true });
}
