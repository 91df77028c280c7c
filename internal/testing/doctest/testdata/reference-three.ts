import type { Client } from "dunlin";
import type { Host } from "dunlin/represent";
import type { Stage } from "dunlin/three";
import type { AnimationClip, Mesh, Object3D, Vector3 } from "three";

export declare const client: Client;
export declare const stage: Stage;
export declare const model: Object3D | undefined;
export declare const hull: Object3D;
export declare const canvas: HTMLCanvasElement;
export declare const terrain: Mesh;
export declare const clips: AnimationClip[];
export declare const host: Host<string, object>;
export declare const position: Vector3;
export declare const forward: Vector3;
export declare function paintSails(object: Object3D, row: number): void;
