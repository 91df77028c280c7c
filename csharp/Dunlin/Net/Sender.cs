using System;
using System.Collections.Generic;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>Cuts the client's messages into segments, and keeps those until they are acknowledged.</summary>
    internal sealed class Sender
    {
        private const int Window = 128;
        private const int MostSpare = 32;
        private static readonly TimeSpan LongestProbeInterval = TimeSpan.FromSeconds(1);

        // These have been sent, and the first has the number oldest.
        private readonly List<Segment> segments = new();
        private readonly Queue<Segment> waiting = new();
        private readonly Stack<Segment> spare = new();
        private long oldest;
        private long highestAcknowledged = -1;
        private TimeSpan heardAt;
        private TimeSpan? progressAt;

        public RoundTrips RoundTrips { get; } = new();

        /// <summary>The bytes that have not been acknowledged.</summary>
        public long Backlog { get; private set; }

        public bool HasWaiting => waiting.Count > 0 && segments.Count < Window;

        public void Write(ReadOnlySpan<byte> message)
        {
            Backlog += message.Length;
            for (int from = 0; from < message.Length; from += Segment.MostBytes)
            {
                int size = Math.Min(Segment.MostBytes, message.Length - from);
                Segment segment = spare.Count > 0 ? spare.Pop() : new Segment();
                segment.Fill(message.Slice(from, size), from == 0, from + size == message.Length);
                segment.HasArrived = false;
                waiting.Enqueue(segment);
            }
        }

        public void NoteHeard(TimeSpan arrival) => heardAt = arrival > heardAt ? arrival : heardAt;

        public void ReadAck(BitReader packet, int ranges, TimeSpan arrival)
        {
            const string BadRange = "an acknowledgement has a range that is empty or too long";
            long low = (long)packet.Bits(24);
            long end = Segment.Unwrap(low, Segment.NumberBits, oldest);
            Segment? newest = Acknowledge(oldest, end, null);
            for (int i = 0; i < ranges; i++)
            {
                long from = end + packet.UVarint(Window, BadRange);
                Fault.Unless(from > end, BadRange);
                end = from + packet.UVarint(Window, BadRange);
                Fault.Unless(end > from, BadRange);
                newest = Acknowledge(from, end, newest);
            }
            if (newest == null)
            {
                return;
            }

            progressAt = arrival;
            if (newest.Sends == 1)
            {
                RoundTrips.Measure(arrival - newest.SentAt);
            }
            else
            {
                RoundTrips.NoteAmbiguous();
            }

            int done = 0;
            for (; done < segments.Count && segments[done].HasArrived; done++)
            {
                Backlog -= segments[done].Size;
                if (spare.Count < MostSpare)
                {
                    spare.Push(segments[done]);
                }
            }
            segments.RemoveRange(0, done);
            oldest += done;
        }

        /// <summary>Adds the segments that are due to a packet, as many as fit, and returns whether there were any.</summary>
        public bool Fill(BitWriter packet, int mostBytes, bool reliable, TimeSpan now)
        {
            int before = packet.Length;
            for (int i = 0; !reliable && i < segments.Count; i++)
            {
                if (IsLost(i, now) && !TryAdd(packet, mostBytes, segments[i], oldest + i, now))
                {
                    return true;
                }
            }
            while (waiting.Count > 0 && segments.Count < Window)
            {
                if (!TryAdd(packet, mostBytes, waiting.Peek(), oldest + segments.Count, now))
                {
                    return true;
                }

                segments.Add(waiting.Dequeue());
            }
            return packet.Length > before;
        }

        private bool TryAdd(BitWriter packet, int mostBytes, Segment segment, long number, TimeSpan now)
        {
            if (packet.ByteCount + 3 + (segment.Size < 128 ? 1 : 2) + segment.Size > mostBytes)
            {
                return false;
            }

            packet.Bits((ulong)number, Segment.NumberBits)
                .Flag(segment.IsFirst)
                .Flag(segment.IsLast)
                .UVarint((ulong)segment.Size)
                .Bytes(segment.Bytes);
            segment.Sends++;
            segment.SentAt = now;
            segment.Silence = now - heardAt;
            return true;
        }

        /// <summary>Returns, of one segment and those that are newly acknowledged, the one that was sent last.</summary>
        private Segment? Acknowledge(long from, long end, Segment? newest)
        {
            Fault.Unless(end <= oldest + segments.Count, "the server acknowledges a segment that was never sent");
            for (long number = Math.Max(from, oldest); number < end; number++)
            {
                Segment segment = segments[(int)(number - oldest)];
                if (!segment.HasArrived && (newest == null || segment.SentAt >= newest.SentAt))
                {
                    newest = segment;
                }

                segment.HasArrived = true;
                highestAcknowledged = Math.Max(highestAcknowledged, number);
            }
            return newest;
        }

        private bool IsLost(int index, TimeSpan now)
        {
            Segment segment = segments[index];
            TimeSpan timeout = RoundTrips.Timeout;
            TimeSpan age = now - segment.SentAt;
            if (segment.HasArrived || age < timeout)
            {
                return false;
            }

            if (oldest + index < highestAcknowledged && heardAt > segment.SentAt)
            {
                return true;
            }

            bool isQueued = now - progressAt < timeout;
            bool probes = index == segments.Count - 1 ? !isQueued || segment.Sends == 1 : index == 0 && !isQueued;
            return probes && (segment.Sends == 1 ? age >= RoundTrips.Patience : age >= segment.Silence || age >= LongestProbeInterval);
        }
    }
}
