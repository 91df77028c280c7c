using System;
using System.Linq;

namespace Dunlin.Wire
{
    /// <summary>How finely a record states a velocity.</summary>
    internal enum Pace : byte
    {
        Erratic,
        Varying,
        Steady,
        Rest,
    }

    /// <summary>The steps and grids of one network band, and the arithmetic that goes by them.</summary>
    internal sealed class Band
    {
        private const int MostStep = 1 << 26;
        private readonly long moving;
        private readonly long resting;
        private readonly long[] steps;

        public Band(Json band)
        {
            moving = band["moving"].Integer(1, MostStep);
            resting = band["resting"].Integer(1, MostStep);
            steps = band["velocity"].Items.Select(step => (long)step.Integer(1, MostStep)).Append(0).ToArray();
            Fault.Unless(steps.Length == 4 && moving % resting == 0, "a band's grids or steps are wrong");
        }

        public long GridOf(Pace pace, bool curved) => pace == Pace.Rest || curved ? resting : moving;

        public Triple VelocityOf(in Triple count, Pace pace)
        {
            long step = steps[(int)pace];
            return new Triple(count.X * step, count.Y * step, count.Z * step);
        }

        /// <summary>Replaces a leg as a correction says, and returns whether the result is within its limits.</summary>
        public bool Correct(ref ExactLeg leg, in Change change, long tick, bool faces)
        {
            ExactLeg old = leg;
            Triple near = old.PositionAt(tick);
            Triple count = change.Velocity;
            if (change.IsNudge)
            {
                Triple push = MotionReader.Along(change.Direction, 10 * resting + change.Steps * steps[(int)Pace.Varying] / 4);
                near.X += push.X;
                near.Y += push.Y;
            }
            if (change.Shape.Pace != Pace.Rest)
            {
                long step = steps[(int)change.Shape.Pace];
                Triple was = old.VelocityAt(tick);
                count.X += ExactLeg.Divide(was.X, step);
                count.Y += ExactLeg.Divide(was.Y, step);
                count.Z += was.Z == 0 ? 0 : ExactLeg.Divide(was.Z, step);
            }
            leg.Tick = tick;
            leg.Velocity = VelocityOf(count, change.Shape.Pace);
            leg.Arc = change.Arc;
            leg.Speed = old.SpeedAt(tick);
            if (change.Shape.Turns)
            {
                leg.Heading = change.Heading;
                leg.Turn = change.Turn;
            }
            else if (faces && old.Advances && !leg.Advances)
            {
                double facing = Math.Atan2(old.Velocity.Y, old.Velocity.X) * ExactLeg.AnglesPerRadian;
                leg.Heading = (ushort)(16 * (long)Math.Round(facing / 16));
                leg.Turn = 0;
            }
            else
            {
                leg.Heading = old.IsDriven ? old.HeadingAt(tick) : ExactLeg.Snap(old.HeadingAt(tick), 16);
            }
            return leg.Place(near, change.Shift, GridOf(change.Shape.Pace, false));
        }

        /// <summary>Replaces a leg with a planned one, and returns whether the result is within its limits.</summary>
        public bool Follow(ref ExactLeg leg, in Plan plan)
        {
            ExactLeg old = leg;
            ref readonly Change change = ref plan.Change;
            leg = new ExactLeg
            {
                Tick = plan.Tick,
                Velocity = VelocityOf(change.Velocity, change.Shape.Pace),
                Arc = change.Arc,
                Heading = change.Heading,
                Turn = change.Turn,
                Accel = plan.Accel,
            };
            bool fits = true;
            if (plan.IsDriven)
            {
                long unit = ExactLeg.SpeedUnits * steps[(int)Pace.Steady];
                long count = ExactLeg.Divide(old.SpeedAt(plan.Tick), unit) + plan.SpeedChange;
                fits = count >= 0 && count <= ExactLeg.MostRate / unit;
                leg.Speed = fits ? count * unit : 0;
                leg.Heading += old.IsDriven ? ExactLeg.Snap(old.HeadingAt(plan.Tick), 4) : default;
            }
            return leg.Place(old.PositionAt(plan.Tick), change.Shift, GridOf(change.Shape.Pace, plan.IsDriven || !change.Arc.IsZero)) &&
                fits;
        }
    }
}
