export { FlatCamera, type FlatCameraOptions } from "./camera.js";
export { FogImage, type FogImageOptions } from "./fog.js";
export { type GestureHandlers, Gestures, type Press } from "./gestures.js";
export { type JoinOptions, join, type Status } from "./join.js";
export { Minimap, type MinimapOptions } from "./minimap.js";
export { type Bounds, freshContext, type Movable, type Spot } from "./plane.js";
export { ReplayBar } from "./replay.js";
export { Selection } from "./selection.js";
