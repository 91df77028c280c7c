using System;
using System.Globalization;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>A double, or any integer from the least of 64 signed bits to the greatest of 64 unsigned ones.</summary>
    internal readonly struct Number
    {
        private const double TwoTo63 = 9223372036854775808.0;
        private readonly long bits;
        private readonly Kind kind;

        private Number(long bits, Kind kind)
        {
            this.bits = bits;
            this.kind = kind;
        }

        private enum Kind : byte
        {
            Signed,
            AboveSigned,
            Real,
        }

        public bool IsNegative => kind == Kind.Signed && bits < 0;

        /// <summary>An integer's low 64 bits.</summary>
        public ulong Low => (ulong)bits;

        public double Real => kind switch
        {
            Kind.Signed => bits,
            Kind.AboveSigned => (ulong)bits,
            _ => BitConverter.Int64BitsToDouble(bits),
        };

        public static Number Of(long value) => new(value, Kind.Signed);

        public static Number Of(ulong value) => new((long)value, value > long.MaxValue ? Kind.AboveSigned : Kind.Signed);

        public static Number Of(double value) => new(BitConverter.DoubleToInt64Bits(value), Kind.Real);

        public static Number ParseInteger(string text) =>
            TryParseInteger(text) ?? throw Fault.Malformed("a bound is not an integer of 64 bits");

        public static Number? TryParseInteger(string text)
        {
            if (long.TryParse(text, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out long signed))
            {
                return Of(signed);
            }

            return ulong.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out ulong unsigned) ? Of(unsigned) : null;
        }

        /// <summary>Compares two integers.</summary>
        public int CompareTo(Number other) => kind == other.kind ? bits.CompareTo(other.bits) : (int)kind - (int)other.kind;

        /// <summary>Adds to an integer. The sum must be one too.</summary>
        public Number Plus(ulong count) => IsNegative && count < 0 - Low ? Of((long)(Low + count)) : Of(Low + count);

        /// <summary>
        /// Returns the nearest integer in a range, with halves away from zero. It sets the flag if that is not just a matter of rounding.
        /// </summary>
        public Number Within(Number least, Number most, ref bool clamped)
        {
            Number whole = this;
            if (kind == Kind.Real)
            {
                double real = Math.Round(Real, MidpointRounding.AwayFromZero);
                clamped |= !(real >= -TwoTo63 && real < 2 * TwoTo63);
                whole = real switch
                {
                    >= 2 * TwoTo63 => Of(ulong.MaxValue),
                    >= 0 => Of((ulong)real),
                    < 0 => Of((long)Math.Max(real, -TwoTo63)),
                    _ => default,
                };
            }
            Number result = whole.CompareTo(least) < 0 ? least : whole.CompareTo(most) > 0 ? most : whole;
            clamped |= result.CompareTo(whole) != 0;
            return result;
        }

        public Number Within(Number least, Number most)
        {
            bool clamped = false;
            return Within(least, most, ref clamped);
        }

        public override string ToString() => kind switch
        {
            Kind.Signed => bits.ToString(CultureInfo.InvariantCulture),
            Kind.AboveSigned => Low.ToString(CultureInfo.InvariantCulture),
            _ => Real.ToString("R", CultureInfo.InvariantCulture),
        };
    }
}
