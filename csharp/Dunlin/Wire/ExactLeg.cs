using System;

namespace Dunlin.Wire
{
    /// <summary>Three integers, in position units.</summary>
    internal struct Triple
    {
        public long X;
        public long Y;
        public long Z;

        public Triple(long x, long y, long z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public readonly bool IsZero => (X | Y | Z) == 0;

        public readonly Vec3 Vector => new(X, Y, Z);

        public readonly bool Within(long most) => X >= -most && X <= most && Y >= -most && Y <= most && Z >= -most && Z <= most;
    }

    /// <summary>A leg in the integers of the wire.</summary>
    internal struct ExactLeg
    {
        public const double AnglesPerRadian = 10430.378350470453;
        public const long MostPosition = 1L << 47;
        public const long MostRate = 1L << 30;
        public const int SpeedUnits = 256;

        public long Tick;
        public Triple Position;
        public Triple Velocity;
        public Vec3 Arc;
        public long Speed;
        public int Accel;
        public ushort Heading;
        public short Turn;

        public readonly bool IsDriven => Speed != 0 || Accel != 0;

        public readonly bool IsAtRest => Velocity.IsZero && Turn == 0 && !IsDriven && Arc.IsZero;

        public readonly bool Advances => (Velocity.X | Velocity.Y) != 0 && !IsDriven && Arc.X == 0 && Arc.Y == 0;

        /// <summary>Divides and rounds, with halves going up.</summary>
        public static long Divide(long a, long b)
        {
            long shifted = a + b / 2;
            long quotient = shifted / b;
            return quotient * b > shifted ? quotient - 1 : quotient;
        }

        public static ushort Snap(ushort heading, int grid) => (ushort)(Divide(heading, grid) * grid);

        public readonly ushort HeadingAt(long tick) => (ushort)(Heading + Turn * (tick - Tick));

        public readonly long SpeedAt(long tick) =>
            IsDriven ? (long)Math.Clamp(Speed + (double)Accel * (tick - Tick), 0, 2.0 * MostRate) : 0;

        public readonly Triple VelocityAt(long tick) => Arc.IsZero ? Velocity : Add(Velocity, Arc * (tick - Tick));

        public readonly Triple PositionAt(long tick)
        {
            long age = tick - Tick;
            var at = new Triple(Position.X + Velocity.X * age, Position.Y + Velocity.Y * age, Position.Z + Velocity.Z * age);
            if (!Arc.IsZero)
            {
                at = Add(at, Arc * age * age * 0.5);
            }

            if (IsDriven)
            {
                Vec2 way = Sweep.Of(
                    Heading / AnglesPerRadian,
                    Turn / AnglesPerRadian,
                    (double)Speed / SpeedUnits,
                    (double)Accel / SpeedUnits,
                    age);
                at = Add(at, new Vec3(way.X, way.Y));
            }
            return at;
        }

        /// <summary>Sets the position, once the tick and the velocity are set, and says whether the leg is within its limits.</summary>
        public bool Place(in Triple near, in Triple shift, long grid)
        {
            bool fits = Velocity.Within(MostRate);
            Position.X = PlaceAxis(near.X, shift.X, Velocity.X, grid, ref fits);
            Position.Y = PlaceAxis(near.Y, shift.Y, Velocity.Y, grid, ref fits);
            Position.Z = PlaceAxis(near.Z, shift.Z, Velocity.Z, grid, ref fits);
            return fits;
        }

        private static Triple Add(in Triple whole, in Vec3 part) =>
            new(whole.X + Round(part.X), whole.Y + Round(part.Y), whole.Z + Round(part.Z));

        private static long Round(double value) => (long)Math.Floor(Math.Clamp(value, -4.0 * MostPosition, 4.0 * MostPosition) + 0.5);

        private readonly long PlaceAxis(long near, long shift, long velocity, long grid, ref bool fits)
        {
            if ((near | shift | velocity) == 0)
            {
                return 0;
            }

            long phase = velocity % grid * (Tick % grid) % grid;
            long cells = Divide(near - phase, grid) + shift;
            fits &= Math.Abs((double)cells * grid) <= MostPosition;
            return cells * grid + phase;
        }
    }
}
