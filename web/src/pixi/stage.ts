import { CanvasSource, type ColorSource, Container, type DestroyOptions, Sprite, Texture } from "pixi.js";
import type { Client } from "../index.js";
import { type FlatCamera, FogImage, type FogImageOptions, type Spot } from "../page/index.js";
import type { ActorOptions, Look, LookStyle, Representation, Source } from "../represent/index.js";
import { type Actor, hostOf, type Kind } from "./actors.js";
import { Overhead } from "./overhead.js";
import { type Picture, Swarm } from "./particles.js";
import { packTint } from "./tint.js";

export type StageLook = Look<Picture, Kind>;
export type StageStyle = LookStyle<Picture, Kind>;

export interface PickOptions {
	/** Which rows may be picked. Absent means all that are shown, but for those that only linger. */
	filter?(row: number): boolean;
	/** By how many CSS pixels a point may miss. Absent means 10. */
	slack?: number;
}

/** How far the camera may get from the origin of the particles. A float32 is exact to a quarter of a millimetre there. */
const originReach = 2048;

/**
 * Shows a client's entities in PixiJS, as a camera sees them from above. Within it, coordinates are the game's, with Y up.
 * Your own children are drawn under the entities, unless they have a `zIndex` above 1. The fog has 0.5, so it
 * veils the ground and not the entities, which a player gets only if it may see them.
 */
export class Stage extends Container {
	/** Has each entity's band and data, and swaps its pictures. A band's `to` is how much of the world the screen spans. */
	readonly representation: Representation<Picture, Kind, Actor>;
	private readonly entities = new Container({ zIndex: 1, sortableChildren: true });
	private readonly swarms: Swarm[] = [];
	private batchesKnown = 0;
	private fog: { image: FogImage; veil: Sprite } | undefined;

	constructor(
		readonly client: Source & Pick<Client, "gone" | "look" | "fog">,
		readonly camera: FlatCamera,
		options: ActorOptions = {},
	) {
		super({ sortableChildren: true });
		this.representation = new Overhead(client, camera, { ...options, host: hostOf(this, this.entities) });
		this.addChild(this.entities);
	}

	/** Says how the entities of some templates are shown. "" stands for all that have no other look. */
	show(templates: string | readonly string[], style: StageStyle): StageLook {
		return this.representation.show(templates, style);
	}

	/** Veils what the player's side has not in sight, by the map of the fog that the server sends. */
	showFog(options: FogImageOptions = {}): void {
		this.fog?.veil.destroy();
		this.fog = { image: new FogImage(this.client, options), veil: this.addChild(new Sprite({ zIndex: 0.5 })) };
	}

	/** Brings the stage and its camera up to date. Call it after the client's update, and before rendering. */
	update(): void {
		const { camera, representation, entities } = this;
		camera.update();
		const [x, y] = [camera.screenX(0), camera.screenY(0)];
		if (this.x !== x || this.y !== y || this.scale.x !== camera.scale) representation.wake();
		this.position.set(x, y);
		this.scale.set(camera.scale, -camera.scale);
		if (Math.hypot(camera.x - entities.x, camera.y - entities.y) > originReach) {
			entities.position.set(camera.x, camera.y);
			representation.setOrigin({ x: camera.x, y: camera.y, z: 0 });
		}
		representation.update();
		for (const { batches } = representation; this.batchesKnown < batches.length; this.batchesKnown++) {
			const batch = batches[this.batchesKnown];
			for (const picture of batch.meshes) this.swarms.push(new Swarm(batch, picture, entities));
		}
		for (const swarm of this.swarms) swarm.update(camera.scale);
		if (this.fog?.image.update()) this.redrawFog(this.fog.image, this.fog.veil);
	}

	/** Asks the server for the ground on screen, no finer than a pixel, if the player's view may roam. Call it in each frame. */
	look(): void {
		this.client.look(this.camera.view());
	}

	/** Sets the colour that an entity's pictures are multiplied by, which is white at first. It takes the first of its `data`. */
	setTint(row: number, colour: ColorSource): void {
		this.representation.data[8 * row] = packTint(colour);
	}

	/** The object of the actor that shows an entity, or soon will. */
	actorOf(row: number): Container | undefined {
		return this.representation.actorOf(row)?.object;
	}

	/** Returns the id of the entity that is nearest to a point of the screen, within its style's `radius` or the slack, or 0. */
	pick(point: Spot, { filter, slack = 10 }: PickOptions = {}): number {
		const { ids, positions, scales } = this.client;
		const { x, y } = this.camera.toWorld(point);
		const best = { id: 0, gap: slack / this.camera.scale, distance: Infinity };
		for (const row of this.pickable(filter)) {
			const distance = Math.hypot(positions[3 * row] - x, positions[3 * row + 1] - y);
			const gap = Math.max(distance - this.representation.radiusOf(row) * Math.abs(scales[3 * row]), 0);
			if (gap < best.gap || (gap === best.gap && distance < best.distance)) Object.assign(best, { id: ids[row], gap, distance });
		}
		return best.id;
	}

	/** Returns the ids of the entities within a rectangle of the screen, given by opposite corners. */
	pickBox(from: Spot, to: Spot, { filter }: Pick<PickOptions, "filter"> = {}): number[] {
		const { ids, positions } = this.client;
		const [a, b] = [this.camera.toWorld(from), this.camera.toWorld(to)];
		const within = (value: number, one: number, other: number) => (value - one) * (value - other) <= 0;
		const inside = (row: number) => within(positions[3 * row], a.x, b.x) && within(positions[3 * row + 1], a.y, b.y);
		return [...this.pickable(filter)].filter(inside).map((row) => ids[row]);
	}

	/** Also releases all actors, and lets go of the client. The pictures' textures stay yours. */
	override destroy(options?: DestroyOptions): void {
		this.representation.close();
		this.entities.destroy({ children: true });
		if (this.fog?.image.map) this.fog.veil.texture.destroy(true);
		super.destroy(options);
	}

	private *pickable(filter: PickOptions["filter"]): Generator<number> {
		const { count, gone } = this.client;
		const { shown } = this.representation;
		for (let row = 0; row < count; row++) if (shown[row] && gone[row] === Infinity && (!filter || filter(row))) yield row;
	}

	private redrawFog({ canvas, map }: FogImage, veil: Sprite): void {
		if (!map) return;
		if (veil.texture === Texture.EMPTY)
			veil.texture = new Texture({ source: new CanvasSource({ resource: canvas }), dynamic: true });
		veil.texture.source.update();
		veil.position.set(map.left, map.bottom);
		veil.scale.set(map.cellSize);
	}
}
