using System;
using System.Runtime.CompilerServices;

namespace Dunlin
{
    /// <summary>Arithmetic on radians.</summary>
    public static class Angle
    {
        /// <summary>Returns the same direction, from −π to π.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static double Wrap(double radians) =>
            radians >= -Math.PI && radians <= Math.PI ? radians : Math.IEEERemainder(radians, 2 * Math.PI);
    }
}
