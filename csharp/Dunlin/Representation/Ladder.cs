using System;
using System.Runtime.CompilerServices;

namespace Dunlin.Internal
{
    /// <summary>Where each band ends, in view or out of it. A band that is left out ends at zero.</summary>
    internal sealed class Ladder
    {
        private const int Off = (int)DetailLevel.Off;
        private readonly double[] ends;

        /// <summary>The significance that a unit of distance costs in each band.</summary>
        private readonly double[] slopes = new double[Off];

        public Ladder(double[] ends)
        {
            this.ends = ends;
            double from = 0;
            for (int level = 0; level < Off; level++)
            {
                slopes[level] = ends[level] > from ? 1 / (ends[level] - from) : 0;
                from = Math.Max(from, ends[level]);
            }
        }

        /// <summary>Returns the nearest significance that a band allows. That falls just short of the next band's least.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static double Within(int level, double significance)
        {
            double least = Off - 1 - level;
            double most = least + (1 - 1e-9);
            return level == Off ? 0 : significance > most ? most : significance > least ? significance : least;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int Place(double distance, out double significance)
        {
            int level = 0;
            while (level < Off && !(distance < ends[level]))
            {
                level++;
            }

            significance = level == Off ? 0 : Off - 1 - level + (ends[level] - distance) * slopes[level];
            return level;
        }
    }
}
