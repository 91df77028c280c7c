using System;
using Dunlin.Internal;

namespace Dunlin.Drawing
{
    /// <summary>A new leg, as the smoother is given it.</summary>
    internal struct LegUpdate
    {
        public Leg Leg;
        public Entity Parent;

        // These are real times: when it became known, and when the leg starts.
        public double Arrived;
        public double Start;
        public bool Snaps;

        /// <summary>Whether it is in another parent's frame than the last.</summary>
        public bool Reframes;
    }

    /// <summary>The legs of an entity that is drawn in the past.</summary>
    internal sealed class History
    {
        /// <summary>The one that is being drawn.</summary>
        public Leg Leg;

        private readonly CountedList<LegUpdate> queue;

        /// <summary>The real time at which it appeared. Until then it waits at the start of its leg.</summary>
        private double appeared;

        public History(Allowance allowance)
        {
            allowance.Charge(200);
            queue = new CountedList<LegUpdate>(allowance, 160);
        }

        public Entity Parent { get; private set; }

        /// <summary>Whether it was teleported in this frame.</summary>
        public bool Snapped { get; private set; }

        public void Begin(in Leg leg, Entity parent, double appearedAt)
        {
            Leg = leg;
            Parent = parent;
            appeared = appearedAt;
            Snapped = false;
            queue.Clear();
        }

        public void Add(LegUpdate update, GameClock clock)
        {
            update.Start = clock.When(update.Leg.Start);
            queue.Add(update);
        }

        public void Halt(double game)
        {
            Leg = Leg.HaltedAt(game, game);
            queue.Clear();
        }

        /// <summary>Plays the updates whose time has come. Each is blended into so as to be reached as it happened.</summary>
        public DrawnPose Draw(Smoothing style, in Timeline past, ref Offset offset)
        {
            Snapped = false;
            int played = 0;
            foreach (ref LegUpdate update in queue.Items)
            {
                bool jumps = update.Snaps || update.Reframes;
                double at = Math.Max(Math.Max(jumps ? update.Start : update.Start - style.Time, update.Arrived - past.Delay), appeared);
                if (at > past.Now)
                {
                    break;
                }

                if (jumps)
                {
                    Leg = update.Leg;
                    Parent = update.Parent;
                    appeared = update.Start;
                    offset = Offset.At(at);
                    Snapped |= update.Snaps;
                }
                else
                {
                    offset.Follow(style, past, ref Leg, update.Leg, at);
                }
                played++;
            }
            queue.RemoveFirst(played);
            offset.Resume(style, past, Leg);
            offset.Shrink(style, offset.Fade.Advance(style, past.Now));
            if (style.Skips(past))
            {
                offset.Clear();
            }

            bool early = past.Now < appeared;
            DrawnPose pose = Leg.PoseAt(early ? Leg.Start : past.Reach, !past.Waits && !early);
            offset.Apply(style, Math.Max(past.Clock.Speed, 1), ref pose);
            return pose;
        }
    }
}
