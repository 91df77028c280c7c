export * from "./client.js";
export type { AnyGame, Fields, Game, Value } from "./game.js";
export { type Cause, Ended } from "./net/ended.js";
export type { Conn, Dialer, Packet } from "./net/transport.js";
export { webSocket } from "./net/websocket.js";
export { type Mode, type Style, styles } from "./smooth/style.js";
export * from "./represent/index.js";
