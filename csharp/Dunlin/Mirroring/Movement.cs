using System;
using System.Collections.Generic;
using Dunlin.Drawing;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>A correction from a frame that arrived ahead of its turn. It is drawn, but never stored in the leg.</summary>
    internal struct Preview
    {
        public long Tick;
        public long GameTick;
        public Change Change;
    }

    /// <summary>Keeps each entity's exact leg, plans and previews, and gives the smoother the leg that comes of them.</summary>
    internal sealed class Movement
    {
        private const int PlanBytes = 104;
        private readonly Welcome welcome;
        private readonly World world;
        private readonly Smoother smoother;
        private readonly GameClock clock;
        private readonly List<Held> scheduled = new();
        private readonly List<Held> previewed = new();
        private readonly Stack<CountedList<Preview>> sparePreviews = new();

        public Movement(Welcome welcome, World world, Smoother smoother)
        {
            this.welcome = welcome;
            this.world = world;
            this.smoother = smoother;
            clock = smoother.Clock;
        }

        public Band BandOf(int band, bool rides) => welcome.Bands[rides ? 0 : band];

        public void Correct(Held held, in Change change, FrameReader frame, double arrival)
        {
            Fault.Unless(held.IsPlaced, "a correction is for an entity without a position");
            ShowPlans(held, arrival);
            Advance(held, frame.GameTick);
            ExactLeg leg = held.Exact;
            Fault.Unless(BandOf(held).Correct(ref leg, change, frame.GameTick, held.Faces), MotionReader.OutOfRange);
            held.Exact = leg;
            ForgetPreviews(held, frame.Tick);
            Show(held, arrival);
        }

        public void Replan(Held held, FrameReader frame, double arrival)
        {
            ShowPlans(held, arrival);
            ReadPlans(held, frame);
            Show(held, arrival);
        }

        /// <summary>Reads a whole motion from after its head to before its spin.</summary>
        public void Replace(Held held, in MotionHead head, FrameReader frame, in Origin origin, double arrival, bool snap)
        {
            Held? parent = null;
            if (head.Rides)
            {
                uint id = (uint)frame.Bits.Unsigned(22, int.MaxValue, "a parent's id is too large");
                Fault.Unless(
                    world.Rows.ById.TryGetValue(id, out parent) && parent != held,
                    "an entity rides on one that is not another that is held");
            }
            ExactLeg leg = head.IsPlaced ? frame.Bits.ReadLeg(head, BandOf(head.Band, head.Rides), origin, frame.GameTick) : default;
            ShowPlans(held, arrival);
            snap |= !held.IsPlaced;
            held.NextPlanAt = double.PositiveInfinity;
            held.Exact = leg;
            held.IsPlaced = head.IsPlaced;
            held.Faces = head.Faces;
            held.Band = head.Band;
            held.Rides = head.Rides;
            held.Parent = parent?.Entity ?? default;
            held.Plans?.Clear();
            if (head.IsPlanned)
            {
                ReadPlans(held, frame);
            }

            ForgetPreviews(held, frame.Tick);
            if (held.IsPlaced)
            {
                Show(held, arrival, snap);
            }
            else
            {
                Smoother.Unplace(held);
            }
        }

        public void AddPreview(Held held, in Preview preview, double arrival)
        {
            int index = 0;
            while (index < held.Previews?.Count && held.Previews[index].Tick < preview.Tick)
            {
                index++;
            }

            if (index < held.Previews?.Count && held.Previews[index].Tick == preview.Tick)
            {
                return;
            }

            ShowPlans(held, arrival);
            if (held.Previews == null)
            {
                held.Previews = sparePreviews.Count > 0 ? sparePreviews.Pop() : new CountedList<Preview>(world.Allowance, PlanBytes);
                previewed.Add(held);
            }
            held.Previews.Insert(index, preview);
            Show(held, arrival);
        }

        /// <summary>Drops the previews that the stream has passed without confirming.</summary>
        public void ExpirePreviews(long tick, double arrival)
        {
            world.Allowance.Rework(previewed.Count);
            int kept = 0;
            for (int i = 0; i < previewed.Count; i++)
            {
                Held held = previewed[i];
                if (ForgetPreviews(held, tick) && held.IsPlaced)
                {
                    Show(held, arrival);
                }

                if (held.Previews!.Count > 0)
                {
                    previewed[kept++] = held;
                }
                else
                {
                    sparePreviews.Push(held.Previews);
                    held.Previews = null;
                }
            }
            previewed.RemoveRange(kept, previewed.Count - kept);
        }

        /// <summary>Moves entities onto the planned legs that have started by a real time.</summary>
        public void ShowPlans(double now)
        {
            now = Math.Min(now, smoother.Horizon);
            double game = clock.Certain(now);
            int kept = 0;
            for (int i = 0; i < scheduled.Count; i++)
            {
                Held held = scheduled[i];
                ShowPlans(held, now, game);
                held.IsScheduled = double.IsFinite(held.NextPlanAt);
                if (held.IsScheduled)
                {
                    scheduled[kept++] = held;
                }
            }
            scheduled.RemoveRange(kept, scheduled.Count - kept);
        }

        public void Leave(Held held, RemoveReason reason, long gameTick, double arrival)
        {
            // From this speed, in position units a second, an entity is drawn too far past its end to glide back.
            const double Fast = 300_000;
            if (reason == RemoveReason.Destroyed && held.IsPlaced && !held.Rides)
            {
                Leg leg = welcome.ToDraw(held.Exact, held.Faces);
                if (held.Drawn.Velocity.Length * welcome.Scale > Fast && smoother.DelayOf(held) == 0)
                {
                    smoother.Move(held, leg, default, arrival, snap: true);
                }

                double end = welcome.Seconds(gameTick);
                held.Truth = new Placement { Position = leg.PositionAt(end), Heading = leg.HeadingAt(end) };
            }
            held.Previews?.Clear();
            held.NextPlanAt = double.PositiveInfinity;
        }

        /// <summary>Has all entities wait where they were at a time. After a leap, their legs mean nothing until new ones come.</summary>
        public void Freeze(double was, double from, double arrival)
        {
            foreach (Held held in Everyone())
            {
                if (held.IsPlaced && !held.Exact.IsAtRest)
                {
                    smoother.Move(held, welcome.ToDraw(held.Exact, held.Faces).HaltedAt(was, from), held.Parent, arrival, snap: true);
                }
            }
        }

        /// <summary>Takes entities off any plans that they have been shown and that the game, now slower, has not got to.</summary>
        public void TakeBackPlans(double now)
        {
            double game = clock.Certain(now);
            foreach (Held held in Everyone())
            {
                if (held.ShownUntil <= game)
                {
                    continue;
                }

                held.ShownUntil = game;
                if (held.IsPlaced && held.Plans?.Count > 0)
                {
                    Show(held, now);
                }
            }
        }

        /// <summary>Adds the legs that are planned after the one that an entity is on.</summary>
        public void AddPlannedLegs(Held held, List<Leg> route)
        {
            ExactLeg leg = held.Exact;
            for (int i = 0; i < held.Plans?.Count && BandOf(held).Follow(ref leg, held.Plans[i]); i++)
            {
                if (welcome.Seconds(leg.Tick) > held.Leg.Start)
                {
                    route.Add(welcome.ToDraw(leg, held.Faces));
                }
            }
        }

        private static bool ForgetPreviews(Held held, long tick)
        {
            int count = 0;
            while (count < held.Previews?.Count && held.Previews[count].Tick <= tick)
            {
                count++;
            }

            held.Previews?.RemoveFirst(count);
            return count > 0;
        }

        /// <summary>Returns when one leg gives way to the next: up to a tick before that starts, where the two agree.</summary>
        private static double Handover(in Leg from, in Leg to, double tick)
        {
            double age = to.Start - from.Start;
            Vec3 closing = from.Velocity + from.Acceleration * age - to.Velocity;
            double early = 0;
            if (from.TurnRate != to.TurnRate)
            {
                early = Angle.Wrap(from.HeadingAt(to.Start) - to.Heading) / (from.TurnRate - to.TurnRate);
            }
            else if (from.Accel != to.Accel)
            {
                early = (from.Speed + from.Accel * age - to.Speed) / (from.Accel - to.Accel);
            }
            else if (!closing.IsZero)
            {
                early = (from.PositionAt(to.Start) - to.Position).Dot(closing) / closing.Dot(closing);
            }

            return to.Start - Math.Clamp(early, 0, tick);
        }

        private Dictionary<uint, Held>.ValueCollection Everyone()
        {
            world.Allowance.Rework(4L * world.Rows.ById.Count);
            return world.Rows.ById.Values;
        }

        private Band BandOf(Held held) => BandOf(held.Band, held.Rides);

        private void ReadPlans(Held held, FrameReader frame)
        {
            Fault.Unless(held.IsPlaced && held.Band == 0 && !held.Rides, "plans are for an entity that cannot have any");
            Advance(held, frame.GameTick);
            CountedList<Plan> plans = held.Plans ??= new CountedList<Plan>(world.Allowance, PlanBytes);
            long previous = -1;
            do
            {
                Plan plan = frame.Bits.ReadPlan(frame.GameTick, welcome.TickRate);
                Fault.Unless(plan.Tick > previous, "plans are out of order");
                previous = plan.Tick;
                while (plans.Count > 0 && plans[plans.Count - 1].Tick >= plan.Tick)
                {
                    plans.Keep(plans.Count - 1);
                }

                plans.Add(plan);
            } while (frame.Bits.Flag());
            Advance(held, frame.GameTick);
        }

        private void Advance(Held held, long tick)
        {
            int due = 0;
            for (; due < held.Plans?.Count && held.Plans[due].Tick <= tick; due++)
            {
                ExactLeg leg = held.Exact;
                Fault.Unless(BandOf(held).Follow(ref leg, held.Plans[due]), MotionReader.OutOfRange);
                held.Exact = leg;
            }
            held.Plans?.RemoveFirst(due);
        }

        private void Show(Held held, double at, bool snap = false) =>
            smoother.Move(held, LegAt(held, clock.Certain(at)), held.Parent, at, snap);

        private void ShowPlans(Held held, double now)
        {
            if (held.IsScheduled)
            {
                ShowPlans(held, now, clock.Certain(now));
            }
        }

        private void ShowPlans(Held held, double now, double game)
        {
            while (held.NextPlanAt <= game)
            {
                double at = Math.Min(clock.When(held.NextPlanAt), now);
                smoother.Move(held, LegAt(held, held.NextPlanAt), held.Parent, at, snap: false);
            }
        }

        /// <summary>
        /// Returns the leg that holds at a time of the game's, with previews and plans applied, and notes when the next one does.
        /// </summary>
        private Leg LegAt(Held held, double game)
        {
            // Frames can be read out of the order in which they arrived, and a plan once shown stays so.
            held.ShownUntil = Math.Max(held.ShownUntil, game);
            held.NextPlanAt = double.PositiveInfinity;
            if (held.Previews == null && (held.Plans == null || held.Plans.Count == 0))
            {
                return welcome.ToDraw(held.Exact, held.Faces);
            }

            ExactLeg leg = held.Exact;
            int previews = 0;
            for (int i = 0; i < held.Plans?.Count; i++)
            {
                ref Plan plan = ref held.Plans[i];
                ApplyPreviews(held, ref leg, ref previews, plan.Tick);
                ExactLeg next = leg;
                // A plan that is out of range is a fault when its turn comes.
                if (!BandOf(held).Follow(ref next, plan))
                {
                    break;
                }

                if (welcome.Seconds(plan.Tick) > held.ShownUntil)
                {
                    Leg present = welcome.ToDraw(leg, held.Faces);
                    double handover = Handover(present, welcome.ToDraw(next, held.Faces), welcome.Seconds(1));
                    if (handover > held.ShownUntil)
                    {
                        Schedule(held, handover);
                        return present;
                    }
                }
                leg = next;
            }
            ApplyPreviews(held, ref leg, ref previews, long.MaxValue);
            return welcome.ToDraw(leg, held.Faces);
        }

        private void ApplyPreviews(Held held, ref ExactLeg leg, ref int applied, long before)
        {
            for (; applied < held.Previews?.Count && held.Previews[applied].GameTick < before; applied++)
            {
                ExactLeg next = leg;
                if (BandOf(held).Correct(ref next, held.Previews[applied].Change, held.Previews[applied].GameTick, held.Faces))
                {
                    leg = next;
                }
            }
        }

        private void Schedule(Held held, double at)
        {
            held.NextPlanAt = at;
            if (!held.IsScheduled)
            {
                held.IsScheduled = true;
                scheduled.Add(held);
            }
        }
    }
}
