using System;
using System.Runtime.CompilerServices;

namespace Dunlin.Wire
{
    /// <summary>
    /// The way that a speed along a turning heading makes. The order of every operation is that of docs/reference/wire-motion.md,
    /// since the server has to get the same bits.
    /// </summary>
    internal static class Sweep
    {
        private const double Quarter = Math.PI / 2;
        private static readonly double[] SineTerms = { 1.0 / 210, 1.0 / 156, 1.0 / 110, 1.0 / 72, 1.0 / 42, 1.0 / 20, 1.0 / 6 };
        private static readonly double[] CosineTerms = { 1.0 / 182, 1.0 / 132, 1.0 / 90, 1.0 / 56, 1.0 / 30, 1.0 / 12, 1.0 / 2 };

        public static Vec2 Of(double heading, double turn, double speed, double accel, double span)
        {
            if (accel != 0 && speed + Product(accel, span) < 0)
            {
                span = -speed / accel;
            }

            double half = Product(turn * span, 0.5);
            double gain = Product(accel * span, 0.5);
            double chord = 1 - half * half / 6;
            double across = half / 3;
            if (Math.Abs(half) > 0.001)
            {
                (double halfSine, double halfCosine) = SineAndCosine(half);
                chord = halfSine / half;
                across = (chord - halfCosine) / half;
            }
            chord = chord * (speed + gain) * span;
            across = across * gain * span;
            (double sine, double cosine) = SineAndCosine(heading + half);
            return new Vec2(Product(chord, cosine) - Product(across, sine), Product(chord, sine) + Product(across, cosine));
        }

        /// <summary>
        /// Rounds a product. As a call of its own, a compiler that goes by way of C++ cannot fuse it with the sum that follows.
        /// </summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static double Product(double a, double b) => a * b;

        private static (double Sine, double Cosine) SineAndCosine(double angle)
        {
            double quarters = Math.Floor(angle / Quarter + 0.5);
            double x = angle - Product(quarters, Quarter);
            double square = x * x;
            double sine = 1;
            double cosine = 1;
            for (int i = 0; i < SineTerms.Length; i++)
            {
                sine = 1 - Product(sine, square * SineTerms[i]);
                cosine = 1 - Product(cosine, square * CosineTerms[i]);
            }
            sine *= x;
            return ((long)quarters & 3) switch
            {
                0 => (sine, cosine),
                1 => (cosine, -sine),
                2 => (-sine, -cosine),
                _ => (-cosine, sine),
            };
        }
    }
}
