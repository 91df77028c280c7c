using System;
using System.Buffers.Binary;

namespace Dunlin.Wire
{
    /// <summary>Reads the codes of docs/reference/wire-values.md, and the whole bytes of packets.</summary>
    internal sealed class BitReader
    {
        private const int MostAtOnce = 56;
        private const int RiceEscape = 9;
        private int end;

        public byte[] Data { get; private set; } = Array.Empty<byte>();

        public int Position { get; set; }

        public int Left => end - Position;

        public static int BitLength(ulong value)
        {
            int length = 0;
            for (; value != 0; value >>= 1)
            {
                length++;
            }

            return length;
        }

        public BitReader Open(byte[] data, int fromBit, int toBit)
        {
            Data = data;
            Position = fromBit;
            end = toBit;
            return this;
        }

        public BitReader Open(ArraySegment<byte> bytes) => Open(bytes.Array!, 8 * bytes.Offset, 8 * (bytes.Offset + bytes.Count));

        public BitReader Open(BitWriter written) => Open(written.Data, 0, written.Length);

        public void Skip(long count)
        {
            Fault.Unless(count <= Left, "the data ends inside a field");
            Position += (int)count;
        }

        public bool Flag()
        {
            int at = Position;
            Skip(1);
            return (Data[at >> 3] >> (at & 7) & 1) != 0;
        }

        public ulong Bits(int count)
        {
            if (count > MostAtOnce)
            {
                return Bits(32) | Bits(count - 32) << 32;
            }

            ulong word = Peek();
            Skip(count);
            return word & ((1UL << count) - 1);
        }

        public int Small(int count) => (int)Bits(count);

        public ulong Unsigned(int order)
        {
            int zeros = 0;
            while (!Flag())
            {
                Fault.Unless(++zeros + order <= 64, "a number is too long");
            }

            ulong rest = Bits(zeros + order);
            if (zeros + order < 64)
            {
                return rest + (1UL << (zeros + order)) - (1UL << order);
            }

            Fault.Unless(rest < 1UL << order, "a number is too large");
            return rest - (1UL << order);
        }

        public long Unsigned(int order, long most, string fault)
        {
            ulong value = Unsigned(order);
            Fault.Unless(value <= (ulong)most, fault);
            return (long)value;
        }

        public long Signed(int order) => Unzigzag(Unsigned(order));

        public long Signed(int order, long most, string fault)
        {
            long value = Signed(order);
            Fault.Unless(value >= -most && value <= most, fault);
            return value;
        }

        public long Rice(int order)
        {
            long zeros = 0;
            while (zeros < RiceEscape && !Flag())
            {
                zeros++;
            }

            long rest = zeros < RiceEscape ? (long)Bits(order) : Unsigned(Math.Min(order + 8, 31), uint.MaxValue, "a gap is too large");
            return (zeros << order) + rest;
        }

        /// <summary>Reads the size of a blob, whose bytes are then sure to follow.</summary>
        public int BlobSize(int most)
        {
            long size = Unsigned(3, most, "a text or a run of bytes is too long");
            Fault.Unless(8 * size <= Left, "the data ends inside a field");
            return (int)size;
        }

        public void Fill(Span<byte> bytes)
        {
            for (int i = 0; i < bytes.Length; i++)
            {
                bytes[i] = (byte)Bits(8);
            }
        }

        /// <summary>Takes bytes where the position is that of a whole one.</summary>
        public ArraySegment<byte> Bytes(int count)
        {
            int from = Position / 8;
            Skip(8L * count);
            return new ArraySegment<byte>(Data, from, count);
        }

        public double Float64() => BitConverter.Int64BitsToDouble((long)Bits(64));

        public long UVarint(long most, string fault)
        {
            ulong value = UVarint();
            Fault.Unless(value <= (ulong)most, fault);
            return (long)value;
        }

        public long Varint() => Unzigzag(UVarint());

        private static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

        private ulong UVarint()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                ulong next = Bits(8);
                Fault.Unless(shift < 63 || next <= 1, "a number is too long");
                value |= (next & 127) << shift;
                if (next < 128)
                {
                    return value;
                }
            }
        }

        private ulong Peek()
        {
            int first = Position >> 3;
            byte[] data = Data;
            if (first + 8 <= data.Length)
            {
                return BinaryPrimitives.ReadUInt64LittleEndian(data.AsSpan(first)) >> (Position & 7);
            }

            ulong word = 0;
            for (int i = first; i < data.Length; i++)
            {
                word |= (ulong)data[i] << (8 * (i - first));
            }

            return word >> (Position & 7);
        }
    }
}
