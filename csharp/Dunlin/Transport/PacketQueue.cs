using System;
using System.Buffers.Binary;
using System.Diagnostics;

namespace Dunlin.Net
{
    /// <summary>Takes packets from one thread to another, in two buffers that change places.</summary>
    internal sealed class PacketQueue
    {
        private const int HeaderBytes = 12;
        private readonly object gate = new();
        private readonly int mostBytes;
        private byte[] filling = new byte[4096];
        private byte[] draining = new byte[4096];
        private int filled;
        private int drained;
        private int drainEnd;

        public PacketQueue(int mostBytes)
        {
            this.mostBytes = mostBytes;
        }

        public bool TryAdd(ReadOnlySpan<byte> packet)
        {
            lock (gate)
            {
                int end = filled + HeaderBytes + packet.Length;
                if (end > mostBytes)
                {
                    return false;
                }

                if (end > filling.Length)
                {
                    Array.Resize(ref filling, Math.Min(2 * end, mostBytes));
                }

                BinaryPrimitives.WriteInt32LittleEndian(filling.AsSpan(filled), packet.Length);
                BinaryPrimitives.WriteInt64LittleEndian(filling.AsSpan(filled + 4), Stopwatch.GetTimestamp());
                packet.CopyTo(filling.AsSpan(filled + HeaderBytes));
                filled = end;
                return true;
            }
        }

        /// <summary>The packet is valid until the next call.</summary>
        public bool TryTake(out ArraySegment<byte> packet, out long timestamp)
        {
            if (drained == drainEnd)
            {
                lock (gate)
                {
                    (filling, draining) = (draining, filling);
                    drainEnd = filled;
                    drained = 0;
                    filled = 0;
                }
            }
            if (drained == drainEnd)
            {
                packet = default;
                timestamp = 0;
                return false;
            }
            packet = new ArraySegment<byte>(
                draining,
                drained + HeaderBytes,
                BinaryPrimitives.ReadInt32LittleEndian(draining.AsSpan(drained)));
            timestamp = BinaryPrimitives.ReadInt64LittleEndian(draining.AsSpan(drained + 4));
            drained += HeaderBytes + packet.Count;
            return true;
        }
    }
}
