// What the scripts of every page may take for granted.
import type * as dunlin from "dunlin";

export declare const connect: typeof dunlin.connect;
export declare const c: dunlin.Client;
export declare const row: number;
export declare function draw(...what: unknown[]): void;
