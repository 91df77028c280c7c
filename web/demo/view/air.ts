import { Color, DataTexture, LinearFilter, RedFormat, Vector2, Vector3 } from "three";
import { haze } from "../palette.js";

const cells = 160;

/** The direction to the sun. */
export const sun = new Vector3(-0.45, -0.55, 0.7).normalize();

/** Returns a square, smoothly sampled texture of one byte a cell. */
export function byteTexture(data: Uint8Array): DataTexture {
	const side = Math.sqrt(data.length);
	const texture = new DataTexture(data, side, side, RedFormat);
	texture.magFilter = texture.minFilter = LinearFilter;
	texture.needsUpdate = true;
	return texture;
}

/** What lies between the ground and the eye: the fog of war, and the haze of distance. */
export class Air {
	/** GLSL for `veil`, which puts both over a colour. It needs the uniforms. */
	static readonly shader = `
		uniform sampler2D seen; uniform float size; uniform vec3 haze; uniform vec2 hazeRange;
		vec3 veil(vec3 colour, vec3 at) {
			vec3 dim = mix(colour, vec3(dot(colour, vec3(0.33))), 0.3) * vec3(0.52, 0.60, 0.72);
			colour = mix(dim, colour, texture2D(seen, at.xy / size).r);
			return mix(colour, haze, smoothstep(hazeRange.x, hazeRange.y, distance(at, cameraPosition)));
		}`;

	/** How well each square is seen, from 0 to 255, in rows from the south. This is only the picture: the server keeps the secrets. */
	readonly seen = new Uint8Array(cells * cells).fill(255);
	readonly cells = cells;
	readonly uniforms;

	constructor(private readonly size: number) {
		this.uniforms = {
			seen: { value: byteTexture(this.seen) },
			size: { value: size },
			haze: { value: new Color(haze) },
			hazeRange: { value: new Vector2() },
		};
	}

	/** Covers all with fog, until `reveal` lifts it. */
	cover(): void {
		this.seen.fill(0);
		this.uniforms.seen.value.needsUpdate = true;
	}

	reveal(x: number, y: number, radius: number): void {
		const scale = cells / this.size;
		const [cx, cy, r] = [x * scale - 0.5, y * scale - 0.5, radius * scale + 1];
		for (let j = Math.max(0, Math.ceil(cy - r)); j <= Math.min(cells - 1, cy + r); j++) {
			for (let i = Math.max(0, Math.ceil(cx - r)); i <= Math.min(cells - 1, cx + r); i++) {
				const light = Math.min(255, (r - Math.sqrt((i - cx) ** 2 + (j - cy) ** 2)) * 100);
				if (light > this.seen[j * cells + i]) this.seen[j * cells + i] = light;
			}
		}
	}
}
