export { Level } from "../represent/index.js";
export { type Actor, type ActorKind, type Kind, sprite } from "./actors.js";
export { type Picture, particles, type Shape } from "./particles.js";
export { type PickOptions, Stage, type StageLook, type StageStyle } from "./stage.js";
