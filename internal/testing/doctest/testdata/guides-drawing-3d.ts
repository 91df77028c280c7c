export declare const canvas: HTMLCanvasElement;
