using System;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>One way to send a number.</summary>
    internal abstract class NumberCode
    {
        public int LeastBits { get; protected set; }

        public int MostBits { get; protected set; }

        public bool HasOneSize { get; protected set; } = true;

        /// <summary>Whether it has one size, at which any bits are a value.</summary>
        public bool IsPlain { get; protected set; }

        /// <summary>Says which numbers it can send, for a message.</summary>
        public virtual string Range => "finite";

        public abstract Number Read(BitReader reader);

        /// <summary>Writes the nearest value that there is, and sets the flag if the number was out of range.</summary>
        public abstract void Write(BitWriter writer, Number value, ref bool clamped);

        /// <summary>Returns the nearest number that a field of this form can hold in C#, whatever its declared range.</summary>
        public abstract Number Hold(Number value, ref bool clamped);

        protected static int BitsFor(ulong most) => Math.Max(1, BitReader.BitLength(most));

        protected static Number HoldReal(Number value, bool single, ref bool clamped)
        {
            double most = single ? float.MaxValue : double.MaxValue;
            double given = value.Real;
            double held = double.IsNaN(given) ? 0 : Math.Clamp(given, -most, most);
            clamped |= held != given;
            return Number.Of(single ? (float)held : held);
        }
    }

    /// <summary>The forms int, varint, bool, enum and entity.</summary>
    internal sealed class IntegerCode : NumberCode
    {
        private readonly Number least;
        private readonly Number most;
        private readonly ulong span;
        private readonly int? order;
        private readonly Number leastHeld;
        private readonly Number mostHeld;

        /// <summary>
        /// With an order, a value takes more bits the larger it is. With widens, C# holds it as an int, a long or a ulong.
        /// </summary>
        public IntegerCode(Number least, Number most, int? order = null, bool widens = false)
        {
            bool fitsLong = most.CompareTo(Number.Of(long.MaxValue)) <= 0;
            Fault.Unless(least.CompareTo(most) <= 0 && (fitsLong || !least.IsNegative), "an integer's bounds are wrong");
            this.least = least;
            this.most = most;
            this.order = order;
            span = most.Low - least.Low;
            LeastBits = order + 1 ?? BitsFor(span);
            MostBits = order is int k ? Math.Max(k + 1, 2 * BitsFor(span) + 1 - k) : LeastBits;
            HasOneSize = order == null;
            IsPlain = HasOneSize && span > 0 && (span & (span + 1)) == 0;
            if (!widens)
            {
                (leastHeld, mostHeld) = (least, most);
            }
            else if (least.Real >= int.MinValue && most.Real <= int.MaxValue)
            {
                (leastHeld, mostHeld) = (Number.Of(int.MinValue), Number.Of(int.MaxValue));
            }
            else if (fitsLong)
            {
                (leastHeld, mostHeld) = (Number.Of(long.MinValue), Number.Of(long.MaxValue));
            }
            else
            {
                (leastHeld, mostHeld) = (default, Number.Of(ulong.MaxValue));
            }
        }

        public override string Range => $"from {least} to {most}";

        public override Number Read(BitReader reader)
        {
            const string OutOfRange = "an integer is out of range";
            if (order is int k && least.IsNegative)
            {
                var value = Number.Of(reader.Signed(k));
                Fault.Unless(value.CompareTo(least) >= 0 && value.CompareTo(most) <= 0, OutOfRange);
                return value;
            }
            ulong code = order is int unsignedOrder ? reader.Unsigned(unsignedOrder) : reader.Bits(LeastBits);
            Fault.Unless(code <= span, OutOfRange);
            return least.Plus(code);
        }

        public override void Write(BitWriter writer, Number value, ref bool clamped)
        {
            ulong low = value.Within(least, most, ref clamped).Low;
            if (order is not int k)
            {
                writer.Bits(low - least.Low, LeastBits);
            }
            else if (least.IsNegative)
            {
                writer.Signed((long)low, k);
            }
            else
            {
                writer.Unsigned(low - least.Low, k);
            }
        }

        public override Number Hold(Number value, ref bool clamped) => value.Within(leastHeld, mostHeld, ref clamped);
    }

    internal sealed class FloatCode : NumberCode
    {
        private readonly bool single;

        public FloatCode(bool single)
        {
            this.single = single;
            LeastBits = MostBits = single ? 32 : 64;
        }

        public override Number Read(BitReader reader)
        {
            double value = single ? BitConverter.Int32BitsToSingle(reader.Small(32)) : reader.Float64();
            Fault.Unless(double.IsFinite(value), "a float is not finite");
            return Number.Of(value);
        }

        public override void Write(BitWriter writer, Number value, ref bool clamped)
        {
            double held = Hold(value, ref clamped).Real;
            if (single)
            {
                writer.Bits((uint)BitConverter.SingleToInt32Bits((float)held), 32);
            }
            else
            {
                writer.Float64(held);
            }
        }

        public override Number Hold(Number value, ref bool clamped) => HoldReal(value, single, ref clamped);
    }

    internal sealed class FixedCode : NumberCode
    {
        private readonly long least;
        private readonly long most;
        private readonly long step;
        private readonly double scale;
        private readonly bool single;
        private readonly long origin;
        private readonly long last;

        public FixedCode(long least, long most, long step, long scale, bool single)
        {
            Fault.Unless(least <= most && step > 0 && scale > 0, "a number's bounds or steps are wrong");
            this.least = least;
            this.most = most;
            this.step = step;
            this.scale = scale;
            this.single = single;
            origin = least < 0 && most >= 0 ? (least - step + 1) / step * step : least;
            last = (most - origin + step - 1) / step;
            LeastBits = MostBits = BitsFor((ulong)last);
        }

        public override string Range => $"from {Number.Of(least / scale)} to {Number.Of(most / scale)}";

        public override Number Read(BitReader reader)
        {
            long code = (long)reader.Bits(LeastBits);
            Fault.Unless(code <= last, "a number is out of range");
            return Number.Of(ValueOf(code));
        }

        public override void Write(BitWriter writer, Number value, ref bool clamped)
        {
            double given = Hold(value, ref clamped).Real;
            clamped |= given < ValueOf(0) || given > ValueOf(last);
            long code;
            if (last == 0 || given < (ValueOf(0) + ValueOf(1)) / 2)
            {
                code = 0;
            }
            else if (given > (ValueOf(last - 1) + ValueOf(last)) / 2)
            {
                code = last;
            }
            else
            {
                code = Math.Clamp((long)Math.Floor(Sweep.Product(given - origin / scale, scale / step) + 0.5), 0, last);
            }

            writer.Bits((ulong)code, LeastBits);
        }

        public override Number Hold(Number value, ref bool clamped) => HoldReal(value, single, ref clamped);

        private double ValueOf(long code)
        {
            double value = Math.Clamp(origin + code * step, least, most) / scale;
            return single ? (float)value : value;
        }
    }

    internal sealed class AngleCode : NumberCode
    {
        private readonly int count;

        public AngleCode(int bits)
        {
            count = 1 << bits;
            LeastBits = MostBits = bits;
            IsPlain = true;
        }

        private double Step => 2 * Math.PI / count;

        public override Number Read(BitReader reader)
        {
            int code = reader.Small(LeastBits);
            return Number.Of((code <= count / 2 ? code : code - count) * Step);
        }

        public override void Write(BitWriter writer, Number value, ref bool clamped)
        {
            bool finite = double.IsFinite(value.Real);
            clamped |= !finite;
            writer.Bits(finite ? (ulong)(long)Math.Round(Angle.Wrap(value.Real) / Step, MidpointRounding.AwayFromZero) : 0, LeastBits);
        }

        public override Number Hold(Number value, ref bool clamped) => HoldReal(value, false, ref clamped);
    }
}
