import { type Container, type IParticle, ParticleContainer, type Texture } from "pixi.js";
import type { Batch, Description, Part } from "../represent/index.js";
import { particleColour } from "./tint.js";

/** What an entity looks like from above. Its right side is its front. */
export interface Picture extends Part {
	texture: Texture;
	/** Its width, in the world's units. */
	size: number;
	/** It is drawn at least so many CSS pixels wide, however far off. Absent means 0. */
	minPixels?: number;
	/** It stays upright, whatever the entity's heading. */
	upright?: boolean;
	/** Higher layers are drawn over lower ones. Absent means 0. */
	layer?: number;
}

/** What a band draws its particles with. */
export type Shape = Description<Picture>;

/** Draws each entity as one or more particles, with one draw call a picture for all entities. */
export function particles(pictures: Picture | readonly Picture[]): Shape {
	return { meshes: [pictures].flat(), flat: true, floats: 1 };
}

/** Returns by how much to scale a picture's texture, at so many CSS pixels to the unit. */
export function textureScale({ texture, size, minPixels = 0 }: Picture, pixelsPerUnit: number): number {
	return Math.max(size, minPixels / pixelsPerUnit) / texture.orig.width;
}

/** Draws one picture of a batch. */
export class Swarm {
	readonly container: ParticleContainer;
	/** The container has the first of these. They are plain objects, so that all have one shape. */
	private readonly pool: IParticle[] = [];

	constructor(
		private readonly batch: Batch<Picture>,
		private readonly picture: Picture,
		parent: Container,
	) {
		const dynamicProperties = { position: true, rotation: !picture.upright, color: true };
		this.container = new ParticleContainer({ texture: picture.texture, dynamicProperties, zIndex: picture.layer ?? 0 });
		parent.addChild(this.container);
	}

	update(pixelsPerUnit: number): void {
		const { count, current, data, stride } = this.batch;
		const { container, pool, picture } = this;
		const shown = container.particleChildren;
		// Sizes go to the GPU only when one has changed.
		let resized = shown.length !== count;
		const { texture } = picture;
		while (pool.length < count) {
			pool.push({ x: 0.5, y: 0.5, scaleX: 0.5, scaleY: 0.5, anchorX: 0.5, anchorY: 0.5, rotation: 0.5, color: 0, texture });
		}
		while (shown.length < count) shown.push(pool[shown.length]);
		shown.length = count;

		const base = textureScale(picture, pixelsPerUnit);
		const turning = picture.upright ? 0 : 1;
		for (let i = 0; i < count; i++) {
			const particle = pool[i];
			const scale = base * current[4 * i + 3];
			particle.x = current[4 * i];
			particle.y = current[4 * i + 1];
			particle.rotation = turning * current[4 * i + 2];
			particle.color = particleColour(data[stride * i]);
			if (particle.scaleX !== scale || particle.scaleY !== -scale) {
				particle.scaleX = scale;
				particle.scaleY = -scale; // the stage has Y up, and a texture down
				resized = true;
			}
		}
		container.visible = count > 0;
		if (resized) container.update();
	}
}
