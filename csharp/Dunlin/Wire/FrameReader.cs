using System;

namespace Dunlin.Wire
{
    internal enum Run
    {
        Nudges,
        Corrections,
        Plans,
        Leaves,
        Origins,
        Templates,
        Enters,
        Legs,
        Entries,
        Events,
        Overviews,
        Pieces,
        Spins,
    }

    /// <summary>Reads a frame's header, and then the run and the subject of each record. The caller reads the bodies.</summary>
    internal sealed class FrameReader
    {
        private readonly Welcome welcome;
        private long recordsLeft;
        private int order;
        private int temper;

        public FrameReader(Welcome welcome)
        {
            this.welcome = welcome;
        }

        public BitReader Bits { get; } = new();

        public bool IsLast { get; private set; }

        public bool IsComplete { get; private set; }

        public long Tick { get; private set; }

        public long GameTick { get; private set; }

        public Tempo Tempo { get; private set; } = Tempo.RealTime;

        public Run Run { get; private set; }

        public uint Subject { get; private set; }

        public bool Corrects => Run <= Run.Corrections;

        /// <summary>Starts on a frame, which goes on from the tick and the tempo of the last that was applied.</summary>
        public void Open(ArraySegment<byte> frame, long lastTick, Tempo lastTempo)
        {
            Bits.Open(frame).Skip(4);
            IsLast = Bits.Flag();
            IsComplete = Bits.Flag();
            bool whole = Bits.Flag();
            bool timed = Bits.Flag();
            long tick = whole ? Bits.Unsigned(16, welcome.LastTick, "the tick is too late") : lastTick + ((Bits.Small(8) - lastTick) & 255);
            Fault.Unless(tick >= lastTick, "the tick goes backwards");
            Tempo = timed ? Tempo.Read(Bits, tick) : lastTempo;
            Tick = tick;
            GameTick = Tempo.GameTickAt(tick);
            Fault.Unless(Math.Max(tick, GameTick) <= welcome.LastTick, "the tick is too late");
            recordsLeft = 0;
        }

        /// <summary>Moves on to the next record, if there is one.</summary>
        public bool Next()
        {
            if (recordsLeft == 0)
            {
                if (Bits.Left < 8)
                {
                    Fault.Unless(Bits.Bits(Bits.Left) == 0, "a frame's padding is not zero");
                    return false;
                }
                StartRun();
            }
            recordsLeft--;
            long subject = Subject + Bits.Rice(order) + (Run == Run.Nudges ? 1 : 0);
            Fault.Unless(subject <= int.MaxValue, "a record's subject is too large");
            Subject = (uint)subject;
            return true;
        }

        /// <summary>Reads the body of a record that corrects.</summary>
        public void ReadCorrection(out Change change)
        {
            if (Run == Run.Nudges)
            {
                Bits.ReadNudge(temper, out change);
            }
            else
            {
                Bits.ReadCorrection(Bits.ReadShape(), out change);
            }
        }

        private void StartRun()
        {
            if (Bits.Flag())
            {
                Run = Run.Nudges;
                temper = Bits.Small(2);
            }
            else
            {
                Run = (Run)Bits.Bits(4);
                Fault.Unless(Run is > Run.Nudges and <= Run.Spins, "a run is of no known kind");
            }
            recordsLeft = Bits.Unsigned(1, int.MaxValue, "a run is too long") + 1;
            order = (int)Bits.Unsigned(2, 31, "a run's order is too high");
            Subject = 0;
        }
    }
}
