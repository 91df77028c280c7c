export declare function isSelected(row: number): boolean;
