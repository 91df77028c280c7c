/** One message of a connection. */
export interface Packet {
	/** It need only stay valid until the next `receive`. */
	data: Uint8Array;
	/** How many milliseconds ago it arrived. Absent means just now. */
	waited?: number;
}

/** Carries packets in both directions. No call blocks or throws. */
export interface Conn {
	/** Whether every packet that `send` takes arrives once and in order. */
	readonly reliable: boolean;
	/** The largest packet in bytes, at least 1,100. */
	readonly maxPayload: number;
	/** Queues a packet, which it may keep, and which may be part of a larger buffer. It returns false if there is no room for now. */
	send(data: Uint8Array): boolean;
	/** Returns the next packet, if any. Once the connection has ended and all has been read, it returns the cause. */
	receive(): Packet | Error | undefined;
	/** Ends the connection. Closing twice does nothing. */
	close(): void;
}

/** Connects a client to one server, as often as it is asked. */
export interface Dialer {
	/**
	 * Returns a connection at once, which queues packets while it connects. It should call `wake` whenever `receive` has
	 * something new: that keeps a client going while it has no frames.
	 */
	dial(wake: () => void): Conn;
}
