using System;
using Dunlin.Internal;

namespace Dunlin.Wire
{
    /// <summary>Reads the records of docs/reference/wire-motion.md.</summary>
    internal static class MotionReader
    {
        public const string OutOfRange = "a motion is out of range";
        private const int Halt = 8;
        private const int RiderReach = 15;

        // No step is below one, so these only keep the arithmetic from overflowing.
        private const long MostVelocity = 1L << 32;
        private const long MostShift = 1L << 52;

        // These go by pace.
        private static readonly int[] CorrectedOrders = { 3, 4, 6, 0 };
        private static readonly int[] WholeOrders = { 4, 7, 10, 0 };

        private static readonly byte[] StepsByStrength = { 0, 4, 9, 18, 33, 55, 90, 145, 0 };
        private static readonly int[] CosineSigns = { 1, 1, 0, -1, -1, -1, 0, 1 };
        private static readonly byte[][] StrengthsByTemper = {
            new byte[] { 1, 2, 3, 4, 0, Halt, 5, 6, 7 },
            new byte[] { 2, 3, 1, 4, Halt, 0, 5, 6, 7 },
            new byte[] { 2, 3, 1, 4, Halt, 5, 0, 6, 7 },
            new byte[] { 4, 5, 3, 6, 2, 7, Halt, 1, 0 },
        };

        public static Triple Along(int direction, long length)
        {
            long each = direction % 2 == 0 ? length : (181 * length + 128) / 256;
            return new Triple(each * CosineSigns[direction], each * CosineSigns[(direction + 6) % 8], 0);
        }

        public static void ReadNudge(this BitReader reader, int temper, out Change change)
        {
            change = default;
            change.IsNudge = true;
            change.Direction = (byte)reader.Bits(3);
            long rank = reader.Rice(temper / 2);
            Fault.Unless(rank <= 8, "a nudge has no such strength");
            int strength = StrengthsByTemper[temper][rank];
            change.Steps = StepsByStrength[strength];
            change.Shape.Pace = strength == Halt ? Pace.Rest : Pace.Varying;
            change.Velocity = Along(change.Direction, change.Steps);
        }

        public static Shape ReadShape(this BitReader reader) => reader.ReadShape((Pace)reader.Bits(2));

        public static Shape ReadShape(this BitReader reader, Pace pace)
        {
            var shape = new Shape { Pace = pace };
            if (reader.Flag())
            {
                shape.HasHeight = reader.Flag();
                shape.Turns = reader.Flag();
                if (!shape.HasHeight && !shape.Turns)
                {
                    shape.Arcs = true;
                    shape.HasHeight = true;
                    shape.Turns = reader.Flag();
                }
            }
            return shape;
        }

        public static void ReadCorrection(this BitReader reader, Shape shape, out Change change)
        {
            reader.ReadBend(shape, out change);
            int shiftOrder = shape.Pace == Pace.Rest ? 3 : 2;
            reader.ReadAxes(ref change, CorrectedOrders, shiftOrder, shiftOrder);
        }

        /// <summary>Reads one plan of a frame of a game's tick, but not the flag that says whether another follows.</summary>
        public static Plan ReadPlan(this BitReader reader, long tick, int tickRate)
        {
            var plan = new Plan
            {
                Tick = tick + (reader.Flag() ? tickRate : reader.Unsigned(2, tickRate, "a plan is too far ahead")),
                IsDriven = reader.Flag(),
            };
            Shape shape = reader.ReadShape();
            if (plan.IsDriven)
            {
                plan.Change.Shape = shape;
                plan.Change.Arc = reader.ReadArc(shape);
                plan.Change.Heading = (ushort)(reader.Signed(7) * 4);
                plan.Change.Turn = reader.ReadTurn();
                plan.SpeedChange = (int)reader.Signed(0, int.MaxValue, OutOfRange);
                plan.Accel = reader.ReadRate(13, ExactLeg.MostRate);
            }
            else
            {
                reader.ReadBend(shape, out plan.Change);
            }
            reader.ReadAxes(ref plan.Change, WholeOrders, 1, 1);
            return plan;
        }

        public static MotionHead ReadHead(this BitReader reader, int bands)
        {
            const int Facing = 1, NotPlaced = 2, Full = 3;
            int form = reader.Small(2);
            if (form == NotPlaced)
            {
                return default;
            }

            var head = new MotionHead { IsPlaced = true, Faces = form == Facing };
            if (form == Full)
            {
                head.Faces = reader.Flag();
                head.IsDriven = reader.Flag();
                head.IsPlanned = reader.Flag();
                if (!head.IsDriven && !head.IsPlanned)
                {
                    head.IsDriven = reader.Flag();
                    head.IsPlanned = reader.Flag();
                    head.Rides = reader.Flag();
                    head.IsSpun = reader.Flag();
                }
            }
            head.Band = bands > 1 ? (int)reader.Unsigned(0, bands - 1, "there is no such band") : 0;
            head.Shape = reader.ReadShape();
            return head;
        }

        /// <summary>Reads a whole motion from after its parent to before its plans.</summary>
        public static ExactLeg ReadLeg(this BitReader reader, in MotionHead head, Band band, Origin origin, long tick)
        {
            var leg = new ExactLeg { Tick = tick, Arc = reader.ReadArc(head.Shape) };
            if (head.Shape.Turns)
            {
                leg.Turn = reader.ReadTurn();
                leg.Heading = (ushort)(head.IsDriven || leg.Turn != 0 ? reader.Bits(16) : reader.Bits(12) * 16);
            }
            if (head.IsDriven)
            {
                leg.Speed = reader.Unsigned(18, ExactLeg.MostRate, OutOfRange);
                leg.Accel = reader.ReadRate(13, ExactLeg.MostRate);
            }
            bool curved = head.IsDriven || !leg.Arc.IsZero;
            if (curved)
            {
                leg.Tick -= reader.Unsigned(6, tick, "a leg is older than the game");
            }

            if (head.Rides)
            {
                origin = new Origin { Reach = RiderReach };
            }

            long grid = band.GridOf(head.Shape.Pace, curved);
            var numbers = new Change { Shape = head.Shape };
            reader.ReadAxes(ref numbers, WholeOrders, Math.Max(0, origin.Reach - BitReader.BitLength((ulong)grid)), 6);
            leg.Velocity = band.VelocityOf(numbers.Velocity, head.Shape.Pace);
            Fault.Unless(leg.Place(origin.At, numbers.Shift, grid), OutOfRange);
            return leg;
        }

        public static Origin ReadOrigin(this BitReader reader) => new()
        {
            At = new Triple(reader.Signed(20, ExactLeg.MostPosition, OutOfRange), reader.Signed(20, ExactLeg.MostPosition, OutOfRange), 0),
            Reach = reader.Small(6),
        };

        public static Spin ReadSpin(this BitReader reader, double start)
        {
            bool fine = reader.Flag();
            int largest = reader.Small(2);
            int bits = fine ? 12 : 10;
            int middle = (1 << (bits - 1)) - 1;
            Span<double> parts = stackalloc double[4];
            double left = 1;
            for (int i = 0; i < 4; i++)
            {
                parts[i] = i == largest ? 0 : (reader.Small(bits) - middle) / (Math.Sqrt(2) * middle);
                left -= parts[i] * parts[i];
            }
            parts[largest] = Math.Sqrt(Math.Max(0, left));
            double Rate() => fine ? reader.ReadRate(9, 1 << 20) / 1024.0 : reader.ReadRate(5, 1 << 15) / 32.0;
            return new Spin
            {
                Start = start,
                Rotation = new Quat(parts[0], parts[1], parts[2], parts[3]).Normalized,
                Velocity = new Vec3(Rate(), Rate(), Rate()),
            };
        }

        private static int ReadRate(this BitReader reader, int order, long most) =>
            reader.Flag() ? (int)reader.Signed(order, most, OutOfRange) : 0;

        private static short ReadTurn(this BitReader reader) => (short)reader.ReadRate(9, 32768);

        private static void ReadBend(this BitReader reader, Shape shape, out Change change)
        {
            change = new Change { Shape = shape, Arc = reader.ReadArc(shape) };
            if (shape.Turns)
            {
                change.Heading = (ushort)(reader.Bits(12) * 16);
                change.Turn = reader.ReadTurn();
            }
        }

        private static Vec3 ReadArc(this BitReader reader, Shape shape)
        {
            const int MantissaBits = 19, Spare = 32 - MantissaBits;
            if (!shape.Arcs)
            {
                return default;
            }

            double unit = (double)(1UL << reader.Small(6)) / (1L << 51);
            double Axis() => reader.Flag() ? (reader.Small(MantissaBits) << Spare >> Spare) * unit : 0;
            return new Vec3(Axis(), Axis(), Axis());
        }

        private static void ReadAxes(this BitReader reader, ref Change change, int[] velocityOrders, int shiftOrder, int heightOrder)
        {
            int order = velocityOrders[(int)change.Shape.Pace];
            bool moves = change.Shape.Pace != Pace.Rest;
            change.Velocity.X = moves ? reader.Signed(order, MostVelocity, OutOfRange) : 0;
            change.Shift.X = reader.Signed(shiftOrder, MostShift, OutOfRange);
            change.Velocity.Y = moves ? reader.Signed(order, MostVelocity, OutOfRange) : 0;
            change.Shift.Y = reader.Signed(shiftOrder, MostShift, OutOfRange);
            if (change.Shape.HasHeight)
            {
                change.Velocity.Z = moves ? reader.Signed(order, MostVelocity, OutOfRange) : 0;
                change.Shift.Z = reader.Signed(heightOrder, MostShift, OutOfRange);
            }
        }
    }
}
