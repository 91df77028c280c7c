import type * as dunlin from "dunlin";

export declare const Client: typeof dunlin.Client;
export declare const styles: typeof dunlin.styles;
export declare const status: HTMLElement;
export declare const x: number;
export declare const y: number;
export declare const stick: { X: number; Y: number };
export declare function makeLabel(template: string): HTMLElement;
