import type { Client } from "dunlin";
import type { Stage } from "dunlin/pixi";
import type { Application } from "pixi.js";

export declare const client: Client;
export declare const app: Application;
export declare const stage: Stage;
export declare function drawBlot(x: number, y: number, side: number, team: number, n: number): void;
