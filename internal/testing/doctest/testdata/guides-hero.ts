export declare function heldDirection(): { X: number; Y: number };
export declare function drawAround(row: number): void;
