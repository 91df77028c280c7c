using System;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>Says when to ping, which depends on whether the stream rests.</summary>
    internal sealed class Pinger
    {
        // The first pings come quickly, so that the clock is not set by one that a loss held up.
        private const int FirstPings = 20;
        private static readonly TimeSpan FirstInterval = TimeSpan.FromMilliseconds(50);
        private static readonly TimeSpan Interval = TimeSpan.FromMilliseconds(500);
        private readonly TimeSpan timeout;
        private TimeSpan next;
        private TimeSpan rest;
        private int sent;

        public Pinger(TimeSpan timeout)
        {
            this.timeout = timeout;
        }

        /// <summary>When the next frame is due, while the stream rests.</summary>
        public TimeSpan? RestEnd { get; private set; }

        public void Restart()
        {
            next = default;
            sent = 0;
        }

        public void BeginRest(TimeSpan span, TimeSpan arrival)
        {
            Fault.Unless(span.TotalSeconds is >= 0.25 and <= 2.5, "a rest is too short or too long");
            rest = span;
            RestEnd = arrival + span;
            next = default;
        }

        public void EndRest()
        {
            if (RestEnd != null)
            {
                next = default;
            }

            RestEnd = null;
        }

        public bool TakeTurn(TimeSpan now)
        {
            if (now < next)
            {
                return false;
            }

            sent = Math.Min(sent + 1, FirstPings);
            next = now + (
                RestEnd != null
                    ? new TimeSpan(Math.Min(rest.Ticks * 3 / 2, timeout.Ticks / 3))
                    : sent < FirstPings ? FirstInterval : Interval);
            return true;
        }
    }
}
