import { BufferGeometry, Color, InterleavedBuffer, InterleavedBufferAttribute, Points, ShaderMaterial } from "three";
import type { Point } from "./facets.js";

const capacity = 6000;
const layout = { position: 3, velocity: 3, tint: 3, life: 2, shape: 3 };
const stride = 14;

/** A kind of particle. Sizes are metres, at its birth and at its end. */
interface Kind {
	colour: string;
	gravity: number;
	from: number;
	to: number;
}

const kind = (colour: string, gravity: number, from: number, to: number): Kind => ({ colour, gravity, from, to });
const ball = kind("#fff3c4", 60, 0.7, 0.7);
const trail = kind("#ffab4a", 60, 0.6, 0.5);
const flash = kind("#ffd66b", 0, 3.2, 1);
const powder = kind("#f4f1ea", -0.6, 1.4, 4.5);
const spray = kind("#ffffff", 22, 0.9, 1.4);
const fire = kind("#ff8a2b", -2, 3, 1);
const soot = kind("#2e2c33", -1, 1.2, 4.5);

const vertexShader = `
	attribute vec3 velocity, tint, shape; attribute vec2 life;
	uniform float time, focalLength;
	varying vec4 colour;
	void main() {
		float t = time - life.x, age = t / life.y;
		vec4 seen = viewMatrix * vec4(position + velocity * t - vec3(0.0, 0.0, 0.5 * shape.x * t * t), 1.0);
		gl_Position = age >= 0.0 && age < 1.0 ? projectionMatrix * seen : vec4(2.0, 2.0, 2.0, 1.0);
		gl_PointSize = clamp(mix(shape.y, shape.z, sqrt(max(age, 0.0))) * focalLength / -seen.z, 1.5, 90.0);
		colour = vec4(tint, shape.z > shape.y ? 0.75 * (1.0 - age) : 1.0); // what spreads, fades
	}`;

const fragmentShader = `
	varying vec4 colour;
	void main() { gl_FragColor = vec4(colour.rgb, colour.a * (1.0 - smoothstep(0.3, 0.5, length(gl_PointCoord - 0.5)))); }`;

/** Cannonballs, smoke and spray. A particle is written once, and the shader moves it. */
export class Sparks extends Points<BufferGeometry, ShaderMaterial> {
	private readonly buffer = new InterleavedBuffer(new Float32Array(capacity * stride), stride);
	private readonly tint = new Color();
	private next = 0;
	private time = 0;

	constructor() {
		const uniforms = { time: { value: 0 }, focalLength: { value: 1 } };
		super(
			new BufferGeometry(),
			new ShaderMaterial({ uniforms, vertexShader, fragmentShader, transparent: true, depthWrite: false }),
		);
		let offset = 0;
		for (const [name, width] of Object.entries(layout)) {
			this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, width, offset));
			offset += width;
		}
		this.frustumCulled = false;
	}

	update(seconds: number, focalLength: number): void {
		this.time += seconds;
		this.material.uniforms.time.value = this.time;
		this.material.uniforms.focalLength.value = focalLength;
	}

	shot(from: Point, x: number, y: number, flight: number): void {
		const aim: Point = [(x - from[0]) / flight, (y - from[1]) / flight, (ball.gravity * flight) / 2 - from[2] / flight];
		for (let i = 0; i < 4; i++) this.emit(i ? trail : ball, from, aim, i * 0.007, flight);
		this.emit(flash, from, [aim[0] / 5, aim[1] / 5, 0], 0, 0.15);
		this.emit(powder, from, [aim[0] / 22, aim[1] / 22, 0.4], 0, 1.7);
		for (let i = 0; i < 3; i++) this.emit(spray, [x, y, 0.5], scatter(2, 9), flight, 0.7);
	}

	explosion(at: Point, size: number): void {
		for (let i = 0; i < 6 * size; i++) {
			this.emit(fire, at, scatter(3.5 * size, 4), i * 0.03, 0.6);
			this.emit(soot, at, scatter(size, 3), 0.2 + (i * 0.2) / size, 2.6);
		}
	}

	private emit({ colour, gravity, from, to }: Kind, at: Point, velocity: Point, delay: number, seconds: number): void {
		const { r, g, b } = this.tint.set(colour);
		this.buffer.set([...at, ...velocity, r, g, b, this.time + delay, seconds, gravity, from, to], this.next * stride);
		this.buffer.needsUpdate = true;
		this.next = (this.next + 1) % capacity;
	}
}

function scatter(sideways: number, up: number): Point {
	return [sideways * (2 * Math.random() - 1), sideways * (2 * Math.random() - 1), up * (0.5 + Math.random() / 2)];
}
