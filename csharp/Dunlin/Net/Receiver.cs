using System;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>Takes the server's messages.</summary>
    internal interface IMessageHandler
    {
        void Handle(ArraySegment<byte> message);

        /// <summary>Takes one that has arrived ahead of its turn, and will come again in it.</summary>
        void HandleEarly(ArraySegment<byte> message);
    }

    /// <summary>Puts the server's segments in order, and says which have arrived.</summary>
    internal sealed class Receiver
    {
        public const int Window = 1024;
        private const int MostMessageBytes = 16 << 20;
        private const int MostRanges = 15;
        private const int MostUnacknowledgedBytes = 4096;
        private static readonly TimeSpan LongestAckDelay = TimeSpan.FromMilliseconds(200);
        private readonly Segment?[] ahead = new Segment?[Window];
        private readonly BitWriter message = new();
        private readonly BitWriter ranges = new();
        private bool isOpen;
        private long highest = -1;
        private int unacknowledgedBytes;
        private TimeSpan unacknowledgedSince;

        /// <summary>Where the next packet's ranges begin, if the last had no room for all.</summary>
        private long rangesFrom;

        public long Expected { get; private set; }

        public bool OwesAck => unacknowledgedBytes > 0;

        public bool AckIsDue(bool reliable, TimeSpan now) =>
            OwesAck && (!reliable || unacknowledgedBytes >= MostUnacknowledgedBytes || now - unacknowledgedSince >= LongestAckDelay);

        public void Take(long number, bool first, bool last, ArraySegment<byte> data, TimeSpan arrival, IMessageHandler handler)
        {
            Fault.Unless(data.Count is > 0 and <= Segment.MostBytes, "a segment is empty or too long");
            Fault.Unless(number < Expected + Window, "a segment is beyond the window");
            if (!OwesAck)
            {
                unacknowledgedSince = arrival;
            }

            unacknowledgedBytes = Math.Min(unacknowledgedBytes + data.Count, MostUnacknowledgedBytes);
            highest = Math.Max(highest, number);
            if (number == Expected)
            {
                Deliver(first, last, data, handler);
                while (ahead[Expected % Window] is { HasArrived: true } kept)
                {
                    kept.HasArrived = false;
                    Deliver(kept.IsFirst, kept.IsLast, kept.Bytes, handler);
                }
            }
            else if (number > Expected && !Has(number))
            {
                Segment kept = ahead[number % Window] ??= new Segment();
                kept.Fill(data, first, last);
                kept.HasArrived = true;
                if (first && last)
                {
                    handler.HandleEarly(data);
                }
            }
        }

        /// <summary>Starts a packet with an acknowledgement. One is still owed afterwards if it had no room for all ranges.</summary>
        public void WriteAck(BitWriter packet)
        {
            int count = 0;
            long end = Expected;
            long number = Math.Max(rangesFrom, Expected);
            ranges.Clear();
            for (; number <= highest && count < MostRanges; count++)
            {
                while (!Has(number))
                {
                    number++;
                }

                ranges.UVarint((ulong)(number - end));
                for (end = number; number <= highest && Has(number);)
                {
                    number++;
                }

                ranges.UVarint((ulong)(number - end));
                end = number;
            }
            packet.Byte(0x10 + count).Bits((ulong)Expected & ((1 << Segment.NumberBits) - 1), 24).Bytes(ranges.Written);
            rangesFrom = number <= highest ? number : 0;
            if (rangesFrom == 0)
            {
                unacknowledgedBytes = 0;
            }
        }

        private bool Has(long number) => ahead[number % Window] is { HasArrived: true };

        private void Deliver(bool first, bool last, ArraySegment<byte> data, IMessageHandler handler)
        {
            Fault.Unless(first != isOpen, "a segment does not go on from the last");
            Expected++;
            isOpen = !last;
            if (first && last)
            {
                handler.Handle(data);
                return;
            }
            if (first)
            {
                message.Clear();
            }

            Fault.Unless(message.ByteCount + data.Count <= MostMessageBytes, "a message is too long");
            message.Bytes(data);
            if (last)
            {
                handler.Handle(new ArraySegment<byte>(message.Data, 0, message.ByteCount));
            }
        }
    }
}
