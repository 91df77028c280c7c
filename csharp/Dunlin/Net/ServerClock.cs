using System;

namespace Dunlin.Net
{
    /// <summary>Estimates the server's time from the bounds that frames and pongs put on it, in ticks of a TimeSpan.</summary>
    internal sealed class ServerClock
    {
        private const long Far = 200 * TimeSpan.TicksPerMillisecond;
        private const double SettlingSeconds = 0.5;
        private const double GentleRate = 0.05;
        private const double CrawlRate = 0.1;

        // The upper bound is kept negated, so that the tightest of both is the largest.
        private readonly Bound lower = new();
        private readonly Bound upper = new();
        private long local;
        private long shown;

        public bool IsRunning { get; private set; }

        /// <summary>Notes that something sent at a time of the server's had arrived by a local one.</summary>
        public void NoteSent(TimeSpan server, TimeSpan arrival)
        {
            lower.Add((server - arrival).Ticks, arrival);
            upper.ForgetAbove((arrival - server).Ticks);
        }

        public void NotePong(TimeSpan offset, TimeSpan arrival)
        {
            upper.Add(-offset.Ticks, arrival);
            lower.ForgetAbove(offset.Ticks);
        }

        /// <summary>Returns the server's time to show at a local one, or zero while there is no estimate.</summary>
        public TimeSpan Advance(TimeSpan now)
        {
            long step = Math.Max(0, now.Ticks - local);
            local += step;
            if (!lower.IsKnown || !upper.IsKnown)
            {
                return TimeSpan.Zero;
            }

            long? least = lower.Tightest();
            long? most = -upper.Tightest();
            long estimate = local + ((least + most) / 2 ?? least ?? most ?? 0);
            long behind = estimate - shown - step;
            if (!IsRunning)
            {
                shown = Math.Max(0, estimate);
            }
            else if (behind > Far)
            {
                shown = estimate;
            }
            else if (behind < -Far)
            {
                shown += Math.Max(step + behind, (long)(step * CrawlRate));
            }
            else
            {
                shown += step + Nudge(behind, step);
            }

            IsRunning = true;
            return new TimeSpan(shown);
        }

        private static long Nudge(long behind, long step)
        {
            double share = Math.Min(1, step / (SettlingSeconds * TimeSpan.TicksPerSecond));
            return (long)Math.Round(Math.Clamp(behind * share, -GentleRate * step, GentleRate * step));
        }

        /// <summary>The largest value of each of the last six seconds that had any.</summary>
        private sealed class Bound
        {
            private readonly long?[] bySecond = new long?[6];
            private int newest;
            private long second;

            public bool IsKnown { get; private set; }

            public void Add(long value, TimeSpan at)
            {
                if (at.Ticks / TimeSpan.TicksPerSecond > second)
                {
                    second = at.Ticks / TimeSpan.TicksPerSecond;
                    newest = (newest + 1) % bySecond.Length;
                    bySecond[newest] = null;
                }
                IsKnown = true;
                bySecond[newest] = Math.Max(value, bySecond[newest] ?? value);
            }

            /// <summary>
            /// Drops all values if a newer bound of the other kind contradicts any, since one of the clocks has then slipped.
            /// </summary>
            public void ForgetAbove(long limit)
            {
                if (Tightest() > limit + TimeSpan.TicksPerMillisecond)
                {
                    bySecond.AsSpan().Clear();
                }
            }

            public long? Tightest()
            {
                long? tightest = null;
                foreach (long? value in bySecond)
                {
                    tightest = tightest == null || value > tightest ? value : tightest;
                }

                return tightest;
            }
        }
    }
}
