import type { Stage } from "dunlin/pixi";
import type { Application } from "pixi.js";

export declare const app: Application;
export declare const canvas: HTMLCanvasElement;
export declare const smallCanvas: HTMLCanvasElement;
export declare function showSoldiers(stage: Stage): void;
