using System;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>Counts the memory that a server makes the client keep, and the work that it makes one update do.</summary>
    internal sealed class Allowance
    {
        private const long Mebibyte = 1 << 20;
        private const long FirstBytes = 128 * Mebibyte;

        // This covers an entity that spins, rides and is drawn in the past.
        private const long BytesPerEntity = 3072;
        private const long MostBytes = 1024 * Mebibyte;

        // A few bits can edit a large value, which then has to be copied and read again.
        private const long UsualRework = 16 * Mebibyte;
        private const long MostRework = 128 * Mebibyte;

        private readonly long fixedLimit;
        private int mostEntities;
        private double used;
        private long rework;

        public Allowance(long fixedLimit)
        {
            this.fixedLimit = fixedLimit;
        }

        /// <summary>Whether the packets that are left should wait for the next update.</summary>
        public bool IsBusy => rework > UsualRework;

        private long Limit => fixedLimit > 0 ? fixedLimit : Math.Min(FirstBytes + BytesPerEntity * mostEntities, MostBytes);

        public void NoteEntities(int count) => mostEntities = Math.Max(mostEntities, count);

        public void Require(double bytes)
        {
            if (used + bytes > Limit)
            {
                throw Fault.Malformed($"the server would have the client keep more than its limit of {Limit} bytes");
            }
        }

        /// <summary>Comes before the memory is taken, and throws if there is no room for it.</summary>
        public void Charge(double bytes)
        {
            if (bytes > 0)
            {
                Require(bytes);
            }

            used += bytes;
        }

        public void Refund(double bytes) => used -= bytes;

        public void BeginUpdate() => rework = 0;

        public void Rework(long bytes)
        {
            rework += bytes;
            Fault.Unless(rework <= MostRework, "the server's changes would have one update go through more than 128 MiB of values");
        }
    }
}
