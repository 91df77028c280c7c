using System;

namespace Dunlin.Drawing
{
    /// <summary>A frame, on the clock that an entity is drawn by.</summary>
    internal struct Timeline
    {
        public GameClock Clock;

        // The real times of the last frame and of this one, by which offsets fade.
        public double Last;
        public double Now;

        // The game's times at which legs are evaluated in those.
        public double Reached;
        public double Reach;

        /// <summary>How far it is behind the present.</summary>
        public double Delay;

        // Whether the horizon held those frames back.
        public bool Waited;
        public bool Waits;
        public bool IsSteady;

        public readonly double GameAt(double real) => IsSteady ? Clock.Steady(real) : Clock.Drawn(real, Delay);

        /// <summary>Returns it as it is between this frame and the next.</summary>
        public readonly Timeline Since() => new() { Clock = Clock, IsSteady = IsSteady, Last = Now, Reached = Reach, Waited = Waits };

        public void Advance(double now, double horizon)
        {
            this = Since();
            Now = now;
            Reach = GameAt(Math.Min(now, horizon));
            Waits = horizon < now;
        }
    }

    /// <summary>Follows how late frames arrive, which sets the delay of entities that are drawn in the past.</summary>
    internal sealed class Lateness
    {
        private const double Most = 1;
        private const double Weight = 1.0 / 32;
        private const double MostRate = 0.05;
        private double deviation;
        private bool known;

        public double Mean { get; private set; }

        public double Allowed { get; private set; }

        public double LastAllowed { get; private set; }

        public void Note(double late)
        {
            late = Math.Clamp(late, 0, Most);
            if (!known)
            {
                known = true;
                Mean = late;
                Allowed = late;
                LastAllowed = late;
            }
            deviation += (Math.Abs(late - Mean) - deviation) * Weight;
            Mean += (late - Mean) * Weight;
        }

        public void Advance(double span)
        {
            double most = MostRate * Math.Max(span, 0);
            LastAllowed = Allowed;
            Allowed += Math.Clamp(Math.Min(Mean + 3 * deviation, Most) - Allowed, -most, most);
        }
    }
}
