using System;
using Dunlin.Drawing;

namespace Dunlin.Wire
{
    /// <summary>How the game's tick follows from the server's step.</summary>
    internal readonly struct Tempo
    {
        private const long Parts = 48_000;
        private readonly long step;
        private readonly long lag;
        private readonly long fraction;
        private readonly long speed;

        private Tempo(long step, long lag, long fraction, long speed, int leaps)
        {
            this.step = step;
            this.lag = lag;
            this.fraction = fraction;
            this.speed = speed;
            Leaps = leaps;
        }

        public static Tempo RealTime => new(0, 0, 0, Parts, 0);

        public int Leaps { get; }

        public static Tempo Read(BitReader reader, long tick)
        {
            const string OutOfRange = "the tempo is out of range";
            return new Tempo(
                tick - reader.Unsigned(5, tick + 1, OutOfRange),
                reader.Signed(10, 240L << 32, OutOfRange),
                reader.Unsigned(0, Parts - 1, OutOfRange),
                reader.Unsigned(15, 256 * Parts, OutOfRange),
                (int)reader.Unsigned(0, 255, OutOfRange));
        }

        public long GameTickAt(long tick)
        {
            // The steps are split, or their product with the speed could overflow.
            long steps = tick - step;
            return Math.Max(0, step + lag + steps / Parts * speed + (steps % Parts * speed + fraction) / Parts);
        }

        public Course ToCourse(Welcome welcome) =>
            new(welcome.Seconds(step), welcome.Seconds(step + lag) + welcome.Seconds(fraction) / Parts, (double)speed / Parts);

        public bool SameAs(in Tempo other) =>
            step == other.step && lag == other.lag && fraction == other.fraction && speed == other.speed && Leaps == other.Leaps;
    }
}
