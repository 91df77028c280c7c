import { Container, Sprite } from "pixi.js";
import type { Host } from "../represent/index.js";
import { type Picture, textureScale } from "./particles.js";
import type { Stage } from "./stage.js";
import { containerTint } from "./tint.js";

/** A kind of actor. Its objects are pooled, so `bind` has to set all that differs between entities. */
export interface ActorKind<T extends Container = Container> {
	/**
	 * Returns a new object, or nothing while its textures are still loading. Its units are the world's, its front is its right
	 * side, and its Y counts down as usual. The stage sets its position, rotation and scale.
	 */
	create(): T | undefined;
	/** Sets an object up for an entity. */
	bind?(object: T, row: number, stage: Stage): void;
	/** Is called in each frame, after the object has got its pose. */
	update?(object: T, row: number, stage: Stage): void;
	/** Switches to the full or the light form. False means not yet. */
	enable?(object: T, light: boolean): boolean;
	/** Undoes `bind`. */
	unbind?(object: T): void;
}

/** A kind of actor, or just its `create`. It is known by its identity. */
export type Kind = ActorKind | (() => Container | undefined);

export interface Actor {
	readonly object: Container;
	readonly kind: ActorKind;
}

/** Returns a kind of actor that looks as the particles of a picture do. Its first child is the sprite, and more may be added. */
export function sprite(picture: Picture): { create(): Container } & Required<Pick<ActorKind, "update">> {
	return {
		create() {
			return new Container({ zIndex: picture.layer ?? 0, children: [new Sprite({ texture: picture.texture, anchor: 0.5 })] });
		},
		update(object, row, stage) {
			const [body] = object.children;
			if (picture.upright) object.rotation = 0;
			body.scale.set(textureScale(picture, stage.camera.scale));
			body.tint = containerTint(stage.representation.data[8 * row]);
		},
	};
}

/** Returns a host whose enabled actors are children of a container, which stands at an origin. */
export function hostOf(stage: Stage, parent: Container): Host<Kind, Actor> {
	return {
		spawn(given) {
			const kind = typeof given === "function" ? { create: given } : given;
			const object = kind.create();
			return object && { object, kind };
		},
		bind: ({ object, kind }, row) => kind.bind?.(object, row, stage),
		move({ object, kind }, row) {
			const { positions, headings, scales } = stage.client;
			object.position.set(positions[3 * row] - parent.x, positions[3 * row + 1] - parent.y);
			object.rotation = headings[row];
			object.scale.set(scales[3 * row], -scales[3 * row + 1]);
			kind.update?.(object, row, stage);
		},
		enable({ object, kind }, light) {
			if (kind.enable?.(object, light) === false) return false;
			if (!object.parent) parent.addChild(object);
			return true;
		},
		disable({ object, kind }) {
			object.removeFromParent();
			kind.unbind?.(object);
		},
		release: ({ object }) => object.destroy({ children: true }),
	};
}
