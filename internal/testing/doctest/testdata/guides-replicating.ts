import type { Client } from "dunlin";

export declare const client: Client;
export declare function showSparks(row: number, points: unknown): void;
