using System;
using System.Runtime.CompilerServices;

namespace Dunlin.Drawing
{
    /// <summary>How far a difference has been shrunk.</summary>
    internal struct Fade
    {
        /// <summary>A real time, which is infinite until the entity has been drawn.</summary>
        public double At;

        /// <summary>When a blend ends.</summary>
        public double Until;

        public static Fade Undrawn => new() { At = double.PositiveInfinity };

        public readonly bool IsDrawn => At < double.PositiveInfinity;

        /// <summary>Moves on to a time, and returns the share that is left.</summary>
        public double Advance(Smoothing style, double to)
        {
            double from = At;
            At = to;
            if (style.Mode == SmoothingMode.None || style.Time == 0 || double.IsPositiveInfinity(from))
            {
                return 0;
            }

            if (to <= from)
            {
                At = from;
                return 1;
            }
            if (style.Mode == SmoothingMode.Decay)
            {
                return Math.Exp((from - to) / style.Time);
            }

            return to < Until ? (Until - to) / (Until - from) : 0;
        }

        /// <summary>Returns the share that is going in a second.</summary>
        public readonly double Rate(Smoothing style)
        {
            if (style.Mode == SmoothingMode.Decay && style.Time > 0)
            {
                return 1 / style.Time;
            }

            return At < Until ? 1 / (Until - At) : 0;
        }
    }

    /// <summary>The drawn pose less that of the leg.</summary>
    internal struct Offset
    {
        public Fade Fade;
        public Vec3 Position;
        public double Heading;

        /// <summary>In a gentle style the position is the difference of two decays, and this is the quicker one.</summary>
        private Vec3 quick;

        public static Offset Undrawn => new() { Fade = Fade.Undrawn };

        public readonly bool IsZero => Position.IsZero && Heading == 0;

        public static Offset At(double real) => new() { Fade = new Fade { At = real } };

        /// <summary>Returns one that starts in the last frame.</summary>
        public static Offset Of(in Vec3 position, double heading, Smoothing style, in Timeline frame) =>
            new()
            {
                Position = position,
                Heading = Angle.Wrap(heading),
                Fade = new Fade { At = frame.Last, Until = frame.Last + style.Time },
            };

        public void Clear() => this = new Offset { Fade = Fade };

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Shrink(Smoothing style, double left)
        {
            Heading *= left;
            if (style.IsGentle)
            {
                double cube = left * left * left;
                Vec3 slow = (Position + quick) * cube;
                quick *= cube * left;
                Position = slow - quick;
            }
            else
            {
                Position *= left;
                quick = default;
            }
            // Otherwise it would sink into denormal numbers, which are slow. This also clears a NaN.
            if (!(Position.Dot(Position) + Heading * Heading > 1e-18))
            {
                Clear();
            }
        }

        /// <summary>Changes legs at a real time after a frame, and keeps the drawn pose in its place.</summary>
        public void Follow(Smoothing style, in Timeline frame, ref Leg leg, in Leg next, double at)
        {
            if (Fade.IsDrawn)
            {
                double game = frame.Reached;
                if (!frame.Waited)
                {
                    at = Math.Max(at, Math.Max(frame.Last, Fade.At));
                    Shrink(style, Fade.Advance(style, at));
                    game = frame.GameAt(at);
                }
                TakeUp(style, leg, game, next, game);
            }
            leg = next;
        }

        /// <summary>Takes up the way that a leg has made while the entity waited for news.</summary>
        public void Resume(Smoothing style, in Timeline frame, in Leg leg)
        {
            if (frame.Waited && frame.Reach != frame.Reached && Fade.IsDrawn)
            {
                TakeUp(style, leg, frame.Reached, leg, frame.Reach);
            }
        }

        /// <summary>Adds itself to a pose. The game's speed is given as at least 1.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public readonly void Apply(Smoothing style, double speed, ref DrawnPose pose)
        {
            pose.Position += Position;
            pose.Heading = Angle.Wrap(pose.Heading + Heading);
            pose.Velocity -= (style.IsGentle ? Position * 3 - quick : Position) * (Fade.Rate(style) / speed);
        }

        private void TakeUp(Smoothing style, in Leg from, double fromTime, in Leg to, double toTime)
        {
            Vec3 jump = from.PositionAt(fromTime) - to.PositionAt(toTime);
            if (style.Snaps(jump))
            {
                Clear();
                return;
            }
            Position += jump;
            quick += jump * 3;
            Heading = Angle.Wrap(Heading + from.HeadingAt(fromTime) - to.HeadingAt(toTime));
            Fade.Until = Fade.At + style.Time;
        }
    }
}
