import type { Stage } from "dunlin/pixi";

export declare const canvas: HTMLCanvasElement;
export declare const smallCanvas: HTMLCanvasElement;
export declare const notice: HTMLElement;
export declare const footer: HTMLElement;
export declare const button: HTMLButtonElement;
export declare const stage: Stage;
export declare function clearTrails(): void;
