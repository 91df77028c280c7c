using System;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>Puts an overview together from its sheets.</summary>
    internal sealed class OverviewReader
    {
        private const int CountBytes = 40;
        private const int MostCounts = 1 << 22;
        private const int MostInSheet = 64;
        private const string OutOfRange = "an overview is out of range";
        private CountedList<OverviewCount> whole;
        private CountedList<OverviewCount> pending;
        private double side;

        public OverviewReader(Allowance allowance)
        {
            whole = new CountedList<OverviewCount>(allowance, CountBytes);
            pending = new CountedList<OverviewCount>(allowance, CountBytes);
        }

        public ReadOnlySpan<OverviewCount> Latest => whole.Items;

        public void ReadSheet(BitReader frame)
        {
            bool first = frame.Flag();
            bool last = frame.Flag();
            if (first)
            {
                pending.Clear();
                side = frame.Float64();
            }
            Fault.Unless(side > 0 && double.IsFinite(side), OutOfRange);
            double x = 0;
            double y = 0;
            for (long left = frame.Unsigned(4, Math.Min(MostInSheet, MostCounts - pending.Count), OutOfRange); left > 0; left--)
            {
                y += frame.Signed(0);
                x += frame.Signed(1);
                int team = (int)frame.Unsigned(1, 256, OutOfRange);
                int count = (int)frame.Unsigned(3, int.MaxValue - 1, OutOfRange) + 1;
                pending.Add(new OverviewCount(new Vec2(x * side, y * side), side, team == 0 ? null : team - 1, count));
            }
            if (last)
            {
                (whole, pending) = (pending, whole);
                pending.Clear();
            }
        }
    }
}
