using System;
using System.Linq;
using System.Text;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin
{
    public sealed partial class Value
    {
        private Number Numeric
        {
            get => Form.Code != null ? Number : throw IsNot("a number");
            set => Number = Form.Code != null ? value : throw IsNot("a number");
        }

        private Number Whole => Numeric.Within(Number.Of(long.MinValue), Number.Of(ulong.MaxValue));

        /// <summary>Returns a flag, or whether a number is not zero.</summary>
        public bool AsBool() => Numeric.Real != 0;

        /// <summary>Returns the nearest int to a number.</summary>
        public int AsInt32() => (int)Numeric.Within(Number.Of(int.MinValue), Number.Of(int.MaxValue)).Low;

        /// <summary>Returns the nearest long to a number.</summary>
        public long AsInt64() => (long)Numeric.Within(Number.Of(long.MinValue), Number.Of(long.MaxValue)).Low;

        /// <summary>Returns the nearest ulong to a number.</summary>
        public ulong AsUInt64() => Numeric.Within(default, Number.Of(ulong.MaxValue)).Low;

        /// <summary>Returns the nearest float to a number.</summary>
        public float AsSingle() => (float)Numeric.Real;

        /// <summary>Returns the nearest double to a number.</summary>
        public double AsDouble() => Numeric.Real;

        /// <summary>Returns an entity's id, for <see cref="EntityTable.Find"/>, or 0 for none.</summary>
        public uint AsId() => (uint)Numeric.Within(default, Number.Of(uint.MaxValue)).Low;

        /// <summary>Returns the fields X and Y.</summary>
        public Vec2 AsVec2() => new(this["X"].AsDouble(), this["Y"].AsDouble());

        /// <summary>Returns the fields X, Y and Z. Without a Z, that is zero.</summary>
        public Vec3 AsVec3() => new(this["X"].AsDouble(), this["Y"].AsDouble(), Find("Z")?.AsDouble() ?? 0);

        /// <summary>Returns a rotation.</summary>
        public Quat AsQuat() => Kind == ValueKind.Rotation ? Rotation : throw IsNot("a rotation");

        /// <summary>Returns a text, or an enum's name.</summary>
        /// <param name="previous">A string to return if it is the same, so that none is allocated.</param>
        public string AsText(string? previous = null)
        {
            const int MostCompared = 512;
            if (Kind == ValueKind.Enum)
            {
                return Form.Names[Math.Clamp(AsInt32(), 0, Form.Names.Length - 1)];
            }

            if (Kind != ValueKind.Text)
            {
                throw IsNot("a text");
            }

            if (previous != null && count is > 0 and <= MostCompared)
            {
                Span<char> text = stackalloc char[MostCompared];
                if (text.Slice(0, Encoding.UTF8.GetChars(Blob, text)).SequenceEqual(previous.AsSpan()))
                {
                    return previous;
                }
            }
            return Encoding.UTF8.GetString(bytes, 0, count);
        }

        /// <summary>Returns a copy of the bytes of a type with its own encoding, or null for that type's zero value.</summary>
        /// <param name="previous">An array to return if it has the same bytes, so that none is allocated.</param>
        public byte[]? AsBytes(byte[]? previous = null)
        {
            if (Kind != ValueKind.Bytes)
            {
                throw IsNot("bytes");
            }

            if (Number.Low == 0)
            {
                return null;
            }

            return previous != null && Blob.AsSpan().SequenceEqual(previous) ? previous : Blob.AsSpan().ToArray();
        }

        /// <summary>Sets a flag.</summary>
        public void Set(bool value) => Numeric = Number.Of(value ? 1 : 0);

        /// <summary>Sets a number, an enum by its place, or an entity by its id.</summary>
        public void Set(long value) => Numeric = Number.Of(value);

        /// <summary>Sets a number, or an entity by its id.</summary>
        public void Set(uint value) => Numeric = Number.Of(value);

        /// <summary>Sets a number.</summary>
        public void Set(ulong value) => Numeric = Number.Of(value);

        /// <summary>Sets a number.</summary>
        public void Set(double value) => Numeric = Number.Of(value);

        /// <summary>Sets the fields X and Y.</summary>
        public void Set(Vec2 value)
        {
            this["X"].Set(value.X);
            this["Y"].Set(value.Y);
        }

        /// <summary>Sets the fields X, Y and Z.</summary>
        public void Set(Vec3 value)
        {
            Set(value.XY);
            this["Z"].Set(value.Z);
        }

        /// <summary>Sets a rotation.</summary>
        public void Set(Quat value) => Rotation = Kind == ValueKind.Rotation ? value : throw IsNot("a rotation");

        /// <summary>Sets a text, with null for an empty one, or an enum by its name.</summary>
        /// <exception cref="ArgumentException">The enum has no such name, or the text has half of a surrogate pair.</exception>
        public void Set(string? value)
        {
            value ??= "";
            if (Kind == ValueKind.Enum)
            {
                if (!Form.IndexByName.TryGetValue(value, out int index))
                {
                    throw new ArgumentException(
                        $"{Label} is \"{value}\", but must be one of: {string.Join(", ", Form.Names)}.",
                        nameof(value));
                }
                Number = Number.Of(index);
                return;
            }
            if (Kind != ValueKind.Text)
            {
                throw IsNot("a text");
            }

            ResizeBlob(Utf8.Strict.GetByteCount(value));
            Utf8.Strict.GetBytes(value, 0, value.Length, bytes, 0);
        }

        /// <summary>Sets the bytes of a type with its own encoding, with null for that type's zero value.</summary>
        public void Set(byte[]? value)
        {
            if (Kind != ValueKind.Bytes)
            {
                throw IsNot("bytes");
            }

            Number = Number.Of(value == null ? 0 : 1);
            value.AsSpan().CopyTo(ResizeBlob(value?.Length ?? 0));
        }
    }
}
