using System;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>A part's value, in the server's encoding.</summary>
    internal struct EncodedPart
    {
        public byte[]? Data;

        /// <summary>A bit for each field that no record has given yet. It is zero, and takes no bits.</summary>
        public ulong Missing;
        public int Number;
        public int Bits;
    }

    /// <summary>
    /// The parts of an entity or a template, in the order of their numbers. The places past the last keep their buffers for the next.
    /// </summary>
    internal sealed class PartSet
    {
        private const int PlaceBytes = 24;
        private const int ArrayBytes = 24;
        private const int MostSpareBytes = 256;
        private readonly Allowance allowance;
        private EncodedPart[] parts = Array.Empty<EncodedPart>();

        public PartSet(Allowance allowance)
        {
            this.allowance = allowance;
        }

        public int Count { get; private set; }

        public ref readonly EncodedPart this[int index] => ref parts[index];

        /// <summary>Returns the place of the first part whose number is not below one.</summary>
        public int From(int number)
        {
            int low = 0;
            for (int high = Count; low < high;)
            {
                int middle = (low + high) / 2;
                if (parts[middle].Number < number)
                {
                    low = middle + 1;
                }
                else
                {
                    high = middle;
                }
            }
            return low;
        }

        /// <summary>Returns a part's place, or −1.</summary>
        public int Find(int number)
        {
            int index = From(number);
            return index < Count && parts[index].Number == number ? index : -1;
        }

        public BitReader Open(int index, BitReader reader) => reader.Open(parts[index].Data ?? Array.Empty<byte>(), 0, parts[index].Bits);

        public void Set(int number, ReadOnlySpan<byte> data, int bits, ulong missing)
        {
            int index = From(number);
            bool isNew = index == Count || parts[index].Number != number;
            if (isNew && Count == parts.Length)
            {
                allowance.Charge(PlaceBytes * (Count / 2 + 1));
                Array.Resize(ref parts, Count + Count / 2 + 1);
            }
            ref EncodedPart part = ref parts[isNew ? Count : index];
            int room = part.Data?.Length ?? 0;
            if (data.Length > room || (room > MostSpareBytes && data.Length < room / 4))
            {
                int size = (data.Length + data.Length / 4 + 7) & ~7;
                allowance.Charge(size + ArrayBytes);
                Release(ref part);
                part.Data = new byte[size];
            }
            data.CopyTo(part.Data);
            part.Number = number;
            part.Bits = bits;
            part.Missing = missing;
            if (isNew)
            {
                Move(Count++, index);
            }
        }

        /// <summary>Takes the parts of another set from one place to before another.</summary>
        public void CopyFrom(PartSet other, int first, int end)
        {
            foreach (ref EncodedPart part in other.parts.AsSpan(first, end - first))
            {
                Set(part.Number, part.Data.AsSpan(0, (part.Bits + 7) / 8), part.Bits, part.Missing);
            }
        }

        public void RemoveAt(int index)
        {
            if (parts[index].Data?.Length > MostSpareBytes)
            {
                Release(ref parts[index]);
            }

            Move(index, --Count);
        }

        public void Clear()
        {
            while (Count > 0)
            {
                RemoveAt(Count - 1);
            }
        }

        private void Release(ref EncodedPart part)
        {
            allowance.Refund(part.Data?.Length + ArrayBytes ?? 0);
            part.Data = null;
        }

        private void Move(int from, int to)
        {
            if (from == to)
            {
                return;
            }

            allowance.Rework(Math.Abs(from - to));
            EncodedPart moved = parts[from];
            if (from < to)
            {
                Array.Copy(parts, from + 1, parts, from, to - from);
            }
            else
            {
                Array.Copy(parts, to, parts, to + 1, from - to);
            }

            parts[to] = moved;
        }
    }
}
