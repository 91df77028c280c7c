using System;

namespace Dunlin
{
    /// <summary>Makes connections to one server. A client calls it for its first, and again whenever it has lost one.</summary>
    public interface IDialer
    {
        /// <summary>
        /// Returns at once, with a connection that may still be on its way. It takes packets meanwhile, and reports any failure later.
        /// </summary>
        IConnection Dial();
    }

    /// <summary>
    /// Carries whole packets. It may lose, duplicate and reorder them. No member may wait or throw, and all are called by the client's
    /// thread.
    /// Disposing it should let packets that it has taken still go out.
    /// </summary>
    public interface IConnection : IDisposable
    {
        /// <summary>Whether packets arrive once and in order.</summary>
        bool IsReliable { get; }

        /// <summary>The largest packet that it takes, which is at least 1,100 bytes.</summary>
        int MaxPacket { get; }

        /// <summary>Why the connection is over, once every packet that came before has been received. Until then it is null.</summary>
        string? Failure { get; }

        /// <summary>Copies a packet to send, and returns false if there is no room for it now.</summary>
        bool TrySend(ReadOnlySpan<byte> packet);

        /// <summary>Takes the next packet that has arrived, if there is one.</summary>
        /// <param name="packet">The bytes, which need be valid only until the next call.</param>
        /// <param name="waited">How long ago it arrived. Zero will do, but makes the clock less exact.</param>
        bool TryReceive(out ArraySegment<byte> packet, out TimeSpan waited);
    }
}
