import { LinearMipmapNearestFilter, Mesh, PlaneGeometry, RepeatWrapping, ShaderMaterial } from "three";
import type { Shore } from "../chart.js";
import { Air, byteTexture } from "./air.js";
import { noise } from "./noise.js";

const vertexShader = `
	varying vec3 at;
	void main() {
		at = (modelMatrix * vec4(position, 1.0)).xyz;
		gl_Position = projectionMatrix * viewMatrix * vec4(at, 1.0);
	}`;

// The shore's texture holds the signed square root of the distance, for precision at the waterline.
const fragmentShader = `
	uniform sampler2D shore, ripples; uniform float time;
	varying vec3 at;
	${Air.shader}
	void main() {
		float root = texture2D(shore, at.xy / size).r * 16.0 - 8.0;
		vec2 outside = max(-at.xy, at.xy - size);
		float beyond = max(0.0, max(outside.x, outside.y)), d = root * abs(root) + beyond;
		float swell = texture2D(ripples, at.xy * vec2(0.006, 0.011) + time * vec2(0.004, 0.007)).r;

		float depth = d * (0.75 + 0.5 * swell);
		vec3 colour = mix(vec3(0.50, 0.87, 0.78), vec3(0.10, 0.62, 0.68), smoothstep(0.0, 13.0, depth));
		colour = mix(colour, vec3(0.04, 0.39, 0.55), smoothstep(6.0, 48.0, depth));
		colour += 0.05 * (swell - 0.5) + 0.045 * smoothstep(0.66, 0.7, swell) - min(beyond * 0.01, 0.04);

		float surf = smoothstep(0.75, 0.95, sin(d * 1.1 + time * 1.2 + swell * 5.0)) * (1.0 - smoothstep(1.0, 8.0, d));
		colour = mix(colour, vec3(1.0), max(0.55 * surf, 0.8 - 0.8 * smoothstep(0.3, 1.2, d)));
		vec3 land = mix(vec3(0.56, 0.70, 0.36), vec3(0.96, 0.88, 0.68), smoothstep(-9.0, -6.0, d));
		gl_FragColor = vec4(veil(mix(land, colour, smoothstep(-0.25, 0.15, d)), at), 1.0);
	}`;

/** The water and the beaches, as one plane whose shader knows how far off the shore is. */
export class Sea extends Mesh<PlaneGeometry, ShaderMaterial> {
	constructor(shore: Shore, air: Air) {
		const roots = Uint8Array.from(shore.distances, (d) => 127.5 + Math.sign(d) * Math.min(Math.sqrt(Math.abs(d)) * 16, 127));
		const uniforms = { ...air.uniforms, shore: { value: byteTexture(roots) }, ripples: { value: ripples() }, time: { value: 0 } };
		super(
			new PlaneGeometry(20 * shore.size, 20 * shore.size, 8, 8),
			new ShaderMaterial({ uniforms, vertexShader, fragmentShader }),
		);
		this.position.set(shore.size / 2, shore.size / 2, 0);
	}

	update(time: number): void {
		this.material.uniforms.time.value = time % 1000; // the ripples have then moved by whole tiles
	}
}

function ripples() {
	const side = 256;
	const octave = (i: number, bumps: number) => noise(((i % side) / side) * bumps, (Math.floor(i / side) / side) * bumps, bumps);
	const texture = byteTexture(
		new Uint8Array(side * side).map((_, i) => 70 * octave(i, 6) + 95 * octave(i, 22) + 90 * octave(i, 56)),
	);
	texture.wrapS = texture.wrapT = RepeatWrapping;
	texture.generateMipmaps = true;
	texture.minFilter = LinearMipmapNearestFilter;
	return texture;
}
