using System;
using Dunlin.Wire;

namespace Dunlin
{
    /// <summary>
    /// A stretch of steady motion. An entity moves by the sum of a velocity, which an acceleration may bend, and a speed along its heading.
    /// Units are the game's, seconds and radians.
    /// </summary>
    public struct Leg
    {
        /// <summary>The game's time at which the other fields hold.</summary>
        public double Start;

        /// <summary>Where it is at the start.</summary>
        public Vec3 Position;

        /// <summary>The motion that does not follow the heading.</summary>
        public Vec3 Velocity;

        /// <summary>The way that it faces, anticlockwise from +X.</summary>
        public double Heading;

        /// <summary>The change of the heading in a second.</summary>
        public double TurnRate;

        /// <summary>The motion along the heading. It is not negative.</summary>
        public double Speed;

        /// <summary>The change of the speed in a second, until that is zero.</summary>
        public double Accel;

        /// <summary>The change of the velocity in a second, as by gravity.</summary>
        public Vec3 Acceleration;

        /// <summary>Whether a negative <see cref="Accel"/> is meant to end in a halt.</summary>
        public bool Stops;

        /// <summary>Whether it has motion along its heading, as a ship does.</summary>
        public readonly bool IsDriven => Speed != 0 || Accel != 0;

        /// <summary>Returns the position at a time of the game's.</summary>
        public readonly Vec3 PositionAt(double time)
        {
            double age = time - Start;
            Vec3 position = Position + Velocity * age;
            if (IsDriven)
            {
                Vec2 way = Sweep.Of(Heading, TurnRate, Speed, Accel, age);
                position += new Vec3(way.X, way.Y);
            }
            return Acceleration.IsZero ? position : position + Acceleration * (age * age / 2);
        }

        /// <summary>Returns the heading at a time, from −π to π.</summary>
        public readonly double HeadingAt(double time) => Angle.Wrap(Heading + TurnRate * (time - Start));

        /// <summary>Returns the whole velocity at a time.</summary>
        public readonly Vec3 VelocityAt(double time)
        {
            double age = time - Start;
            Vec3 free = Velocity + Acceleration * age;
            return IsDriven ? free + new Vec3(Math.Max(0, Speed + Accel * age), 0).Turned(HeadingAt(time)) : free;
        }

        /// <summary>Returns the leg that stands still, from a time on, where this one is at another.</summary>
        internal readonly Leg HaltedAt(double time, double from) => new()
        {
            Start = from,
            Position = PositionAt(time),
            Heading = HeadingAt(time),
        };

        internal readonly DrawnPose PoseAt(double time, bool moving) =>
            new() { Position = PositionAt(time), Heading = HeadingAt(time), Velocity = moving ? VelocityAt(time) : default };

        internal readonly bool SameAs(in Leg other) =>
            Start == other.Start && Position == other.Position && Velocity == other.Velocity && Heading == other.Heading &&
            TurnRate == other.TurnRate && Speed == other.Speed && Accel == other.Accel && Acceleration == other.Acceleration &&
            Stops == other.Stops;
    }
}
