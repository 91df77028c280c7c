using System;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>A value for each entity, which moves with the entity's row. <see cref="EntityTable.CreateColumn"/> makes one.</summary>
    public sealed class Column<T> : IColumn
    {
        private readonly Rows rows;
        private readonly T initial;
        private readonly int bytesPerRow;
        private T[] items = Array.Empty<T>();

        internal Column(Rows rows, T initial, int bytesPerRow)
        {
            this.rows = rows;
            this.initial = initial;
            this.bytesPerRow = bytesPerRow;
            rows.Attach(this);
        }

        /// <summary>The values by row. Get the span again after each update.</summary>
        public Span<T> Values => items.AsSpan(0, rows.Count);

        int IColumn.BytesPerRow => bytesPerRow;

        /// <summary>This has room for more than the rows, and is replaced when that runs out.</summary>
        internal T[] Items => items;

        /// <summary>The value of an entity that exists.</summary>
        public ref T this[Entity entity] => ref items[entity.RowIn(rows)];

        /// <summary>Stops keeping the values. The column cannot be used afterwards.</summary>
        public void Remove()
        {
            rows.Detach(this);
            items = Array.Empty<T>();
        }

        void IColumn.Grow(int capacity)
        {
            int old = items.Length;
            Array.Resize(ref items, capacity);
            items.AsSpan(old).Fill(initial);
        }

        void IColumn.TakeLast(int row, int last)
        {
            items[row] = items[last];
            items[last] = initial;
        }
    }
}
