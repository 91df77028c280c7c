using System;

namespace Dunlin.Wire
{
    /// <summary>Writes what a BitReader reads, into a buffer that it keeps.</summary>
    internal sealed class BitWriter
    {
        private byte[] data = new byte[64];

        public byte[] Data => data;

        /// <summary>The number of bits.</summary>
        public int Length { get; private set; }

        public int ByteCount => (Length + 7) / 8;

        public ReadOnlySpan<byte> Written => data.AsSpan(0, ByteCount);

        public BitWriter Clear()
        {
            Length = 0;
            return this;
        }

        public BitWriter Bits(ulong value, int count)
        {
            Reserve(count);
            while (count > 0)
            {
                int used = Length & 7;
                int taken = Math.Min(8 - used, count);
                int kept = used == 0 ? 0 : data[Length >> 3];
                data[Length >> 3] = (byte)(kept | (int)(value & ((1UL << taken) - 1)) << used);
                value >>= taken;
                count -= taken;
                Length += taken;
            }
            return this;
        }

        public BitWriter Flag(bool value) => Bits(value ? 1UL : 0, 1);

        public BitWriter Byte(int value) => Bits((ulong)value, 8);

        public BitWriter Unsigned(ulong value, int order)
        {
            ulong sum = value + (1UL << order);
            int size = sum < value ? 64 : BitReader.BitLength(sum) - 1;
            return Bits(0, size - order).Flag(true).Bits(sum, size);
        }

        public BitWriter Signed(long value, int order) => Unsigned(Zigzag(value), order);

        public BitWriter Blob(ReadOnlySpan<byte> bytes) => Unsigned((ulong)bytes.Length, 3).Bytes(bytes);

        public BitWriter Bytes(ReadOnlySpan<byte> bytes)
        {
            if (Length % 8 != 0)
            {
                foreach (byte each in bytes)
                {
                    Byte(each);
                }

                return this;
            }
            Reserve(8 * bytes.Length);
            bytes.CopyTo(data.AsSpan(Length / 8));
            Length += 8 * bytes.Length;
            return this;
        }

        /// <summary>Moves bits here from a reader.</summary>
        public BitWriter Copy(BitReader from, long count)
        {
            const int Stride = 56;
            Fault.Unless(count <= from.Left, "the data ends inside a field");
            for (; count > Stride; count -= Stride)
            {
                Bits(from.Bits(Stride), Stride);
            }

            return Bits(from.Bits((int)count), (int)count);
        }

        public BitWriter Float64(double value) => Bits((ulong)BitConverter.DoubleToInt64Bits(value), 64);

        public BitWriter UVarint(ulong value)
        {
            for (; value >= 128; value >>= 7)
            {
                Bits(value | 128, 8);
            }

            return Bits(value, 8);
        }

        public BitWriter Varint(long value) => UVarint(Zigzag(value));

        private static ulong Zigzag(long value) => (ulong)(value << 1 ^ value >> 63);

        private void Reserve(int bits)
        {
            int needed = (Length + bits + 7) / 8;
            if (needed > data.Length)
            {
                Array.Resize(ref data, Math.Max(needed, data.Length + data.Length / 2));
            }
        }
    }
}
