using System;

namespace Dunlin
{
    /// <summary>Says how a client joins. It is read once, when the client is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>
        /// The game's own types, from "dunlin gen cs". The client then sees those on a server of any build. Without, it has the server's.
        /// </summary>
        public Schema? Schema { get; set; }

        /// <summary>The name of the match to join, in at most 64 bytes, on a host that runs several.</summary>
        public string? Match { get; set; }

        /// <summary>What proves who the player is, in at most 1,000 bytes, for a host that asks for that.</summary>
        public string? Ticket { get; set; }

        /// <summary>A secret of 16 random bytes. A new client with the key of a player who is still there takes that player over.</summary>
        public byte[]? Key { get; set; }

        /// <summary>The game's number for this build of its client. The server can turn away those that are too old.</summary>
        public uint Build { get; set; }

        /// <summary>What goes to the server with the request to join, such as a name.</summary>
        public byte[]? Payload { get; set; }

        /// <summary>How long the server may be silent before the connection is taken for lost.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>
        /// How long <see cref="Client.Dispose"/> may wait for the server to take the last commands. With zero it does not wait at all.
        /// </summary>
        public TimeSpan CloseTimeout { get; set; } = TimeSpan.FromSeconds(2);

        /// <summary>
        /// Roughly how many bytes the server may make the client keep. Past it, the session ends as malformed.
        /// Zero means 128 MiB and 3 KiB more for each entity, up to 1 GiB in all.
        /// </summary>
        public long MaxMemory { get; set; }

        /// <summary>
        /// Returns the real time that updates go by, from any start. Null means a stopwatch. It must not slow down with the game.
        /// </summary>
        public Func<TimeSpan>? Clock { get; set; }
    }
}
