using System;

namespace Dunlin.Net
{
    /// <summary>A piece of a message.</summary>
    internal sealed class Segment
    {
        public const int MostBytes = 1024;
        public const int NumberBits = 22;

        public byte[] Data { get; } = new byte[MostBytes];

        public int Size { get; set; }

        public bool IsFirst { get; set; }

        public bool IsLast { get; set; }

        /// <summary>Whether it has arrived or, at its sender, been acknowledged.</summary>
        public bool HasArrived { get; set; }

        public int Sends { get; set; }

        public TimeSpan SentAt { get; set; }

        /// <summary>For how long the peer had been silent when it was last sent.</summary>
        public TimeSpan Silence { get; set; }

        public ArraySegment<byte> Bytes => new(Data, 0, Size);

        /// <summary>Returns the number near another that has some low bits.</summary>
        public static long Unwrap(long low, int bits, long near) => near + ((low - near) << (64 - bits) >> (64 - bits));

        public void Fill(ReadOnlySpan<byte> data, bool first, bool last)
        {
            data.CopyTo(Data);
            Size = data.Length;
            IsFirst = first;
            IsLast = last;
            Sends = 0;
        }
    }
}
