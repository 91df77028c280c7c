using System;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>The stream of one connection, in both directions.</summary>
    internal sealed class Link
    {
        private const int AckHead = 0x10;
        private const int LoneHead = 0x80;
        private const int ShortLoneHead = 0xc0;
        private readonly Sender sender = new();
        private readonly Receiver receiver = new();
        private readonly BitReader reader = new();
        private readonly BitWriter packet = new();

        /// <summary>Whether the packet is one that the connection had no room for.</summary>
        private bool isHeldBack;

        public long Backlog => sender.Backlog;

        public TimeSpan RoundTrip => sender.RoundTrips.Mean;

        public void Write(ReadOnlySpan<byte> message) => sender.Write(message);

        public void Receive(ArraySegment<byte> bytes, TimeSpan arrival, IMessageHandler handler)
        {
            int head = reader.Open(bytes).Small(8);
            sender.NoteHeard(arrival);
            if (head >= LoneHead)
            {
                long number = head >= ShortLoneHead
                    ? Segment.Unwrap(head, 6, receiver.Expected)
                    : Segment.Unwrap((head << 16) + reader.Small(16), Segment.NumberBits, receiver.Expected);
                receiver.Take(number, true, true, reader.Bytes(reader.Left / 8), arrival, handler);
                return;
            }
            Fault.Unless(head is 0 or (>= AckHead and < 2 * AckHead), "a packet is of no known kind");
            if (head != 0)
            {
                sender.ReadAck(reader, head - AckHead, arrival);
            }

            while (reader.Left > 0)
            {
                long number = Segment.Unwrap(reader.Small(Segment.NumberBits), Segment.NumberBits, receiver.Expected);
                bool first = reader.Flag();
                bool last = reader.Flag();
                receiver.Take(
                    number,
                    first,
                    last,
                    reader.Bytes((int)reader.UVarint(Segment.MostBytes, "a segment is too long")),
                    arrival,
                    handler);
            }
        }

        /// <summary>Sends what is due, and returns how many bytes that was.</summary>
        public int Flush(IConnection connection, TimeSpan now)
        {
            int sent = 0;
            while (isHeldBack || Compose(connection, now))
            {
                isHeldBack = !connection.TrySend(packet.Written);
                if (isHeldBack)
                {
                    break;
                }

                sent += packet.ByteCount;
            }
            return sent;
        }

        private bool Compose(IConnection connection, TimeSpan now)
        {
            bool ackIsDue = receiver.AckIsDue(connection.IsReliable, now);
            packet.Clear();
            if (ackIsDue || (receiver.OwesAck && sender.HasWaiting))
            {
                receiver.WriteAck(packet);
            }
            else
            {
                packet.Byte(0);
            }

            return sender.Fill(packet, connection.MaxPacket, connection.IsReliable, now) || packet.Data[0] != 0;
        }
    }
}
