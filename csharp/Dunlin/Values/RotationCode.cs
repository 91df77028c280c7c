using System;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>The form quat: three parts as ratios to the largest.</summary>
    internal static class RotationCode
    {
        public static Quat Read(BitReader reader, int bits)
        {
            int unit = (1 << (bits - 1)) - 1;
            int largest = reader.Small(2);
            Span<double> parts = stackalloc double[4];
            double sum = 0;
            for (int i = 0; i < 4; i++)
            {
                int part = i == largest ? unit : reader.Small(bits) - unit;
                Fault.Unless(part <= unit && (i <= largest || Math.Abs(part) < unit), "a rotation is out of range");
                parts[i] = part;
                sum += (double)part * part;
            }
            bool flips = parts[3] < 0;
            for (int i = 0; i < 4; i++)
            {
                double size = Math.Sqrt(parts[i] * parts[i] / sum);
                parts[i] = parts[i] != 0 && (parts[i] < 0 ^ flips) ? -size : size;
            }
            return new Quat(parts[0], parts[1], parts[2], parts[3]);
        }

        public static void Write(BitWriter writer, Quat rotation, int bits, ref bool clamped)
        {
            bool finite = rotation.Axis.IsFinite && double.IsFinite(rotation.W);
            clamped |= !finite;
            if (!finite || rotation.IsZero)
            {
                rotation = Quat.Identity;
            }

            Span<double> parts = stackalloc double[] { rotation.X, rotation.Y, rotation.Z, rotation.W };
            double greatest = 0;
            foreach (double part in parts)
            {
                greatest = Math.Max(greatest, Math.Abs(part));
            }

            int unit = (1 << (bits - 1)) - 1;
            int largest = 0;
            for (int i = 0; i < 4; i++)
            {
                parts[i] = Math.Round(parts[i] / greatest * unit, MidpointRounding.AwayFromZero);
                largest = Math.Abs(parts[i]) == unit ? i : largest;
            }
            writer.Bits((ulong)largest, 2);
            int sign = Math.Sign(parts[largest]);
            for (int i = 0; i < 4; i++)
            {
                if (i != largest)
                {
                    writer.Bits((ulong)(sign * parts[i] + unit), bits);
                }
            }
        }
    }
}
