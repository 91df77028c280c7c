export { Level } from "../represent/index.js";
export { type Actor, type ActorKind, animated } from "./actors.js";
export { MapCamera, type MapCameraOptions } from "./camera.js";
export { FogOfWar, type FogOfWarOptions } from "./fog.js";
export type { PickOptions } from "./pick.js";
export { type InstanceOptions, instances, type Mesh3, points, type Shape } from "./shapes.js";
export { type SkinOptions, skinned } from "./skin.js";
export { type Kind, Stage, type StageLook, type StageStyle, screenPoint } from "./stage.js";
export type { ScreenPoint, ViewOptions } from "./view.js";
