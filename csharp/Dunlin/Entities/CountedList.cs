using System;

namespace Dunlin.Internal
{
    /// <summary>A list of structs whose room counts against the limit on memory.</summary>
    internal sealed class CountedList<T>
    {
        private readonly Allowance allowance;
        private readonly int itemBytes;
        private T[] items = Array.Empty<T>();

        public CountedList(Allowance allowance, int itemBytes)
        {
            const int ObjectBytes = 64;
            allowance.Charge(ObjectBytes);
            this.allowance = allowance;
            this.itemBytes = itemBytes;
        }

        public int Count { get; private set; }

        public Span<T> Items => items.AsSpan(0, Count);

        public ref T this[int index] => ref items[index];

        public void Add(in T item)
        {
            MakeRoom();
            items[Count++] = item;
        }

        public void Insert(int index, in T item)
        {
            MakeRoom();
            Array.Copy(items, index, items, index + 1, Count++ - index);
            items[index] = item;
        }

        public void RemoveFirst(int count)
        {
            if (count == 0)
            {
                return;
            }

            Count -= count;
            Array.Copy(items, count, items, 0, Count);
        }

        public void Keep(int count) => Count = count;

        public void Clear() => Count = 0;

        private void MakeRoom()
        {
            if (Count < items.Length)
            {
                return;
            }

            int added = Math.Max(2, Count < 16 ? Count : Count / 2);
            allowance.Charge((double)added * itemBytes);
            Array.Resize(ref items, Count + added);
        }
    }
}
