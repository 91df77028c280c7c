using System;
using System.Collections.Generic;
using Dunlin.Values;

namespace Dunlin
{
    /// <summary>A column that is filled from a component.</summary>
    internal interface IComponentColumn
    {
        /// <summary>Takes null if the entity lacks the component.</summary>
        void Store(int row, Value? value);
    }

    /// <summary>One component of all entities. <see cref="Client.Components(string)"/> returns it.</summary>
    public class ComponentTable
    {
        private readonly World world;
        private readonly List<IComponentColumn> columns = new();
        private readonly Dictionary<Held, Value?> earlier = new();
        private readonly Stack<Value> spareValues = new();
        private readonly Column<Mark> marks;
        private readonly ItemDiffer differ;
        private readonly Value scratch;
        private Entity compared;

        internal ComponentTable(World world, SchemaType type)
        {
            this.world = world;
            Type = type;
            scratch = type.NewValue();
            marks = new Column<Mark>(world.Rows, default, 16);
            differ = new ItemDiffer(
                item => world.Callbacks.Call(
                    (table: this, item),
                    static call => call.table.ItemChanged?.Invoke(call.table.compared, call.item)));
        }

        /// <summary>An entity that has arrived gains, changes or loses the component.</summary>
        public event Action<Entity>? Changed;

        /// <summary>
        /// An item of one of the component's collections is added, changed or removed. This comes before <see cref="Changed"/>,
        /// and not in the update in which the entity arrives.
        /// </summary>
        public event Action<Entity, ItemUpdate>? ItemChanged;

        /// <summary>The component's type.</summary>
        public SchemaType Type { get; }

        /// <summary>Says whether an entity exists and has the component.</summary>
        public bool Has(Entity entity) => entity.Live is Held held && world.Has(held, Type);

        /// <summary>Returns a new copy of an entity's component, or null if it has none.</summary>
        public Value? Get(Entity entity)
        {
            Value? value = Has(entity) ? Type.NewValue() : null;
            return value != null && TryRead(entity, value) ? value : null;
        }

        /// <summary>
        /// Reads an entity's component into a value from <see cref="SchemaType.NewValue"/>, which can serve again and again.
        /// </summary>
        public bool TryRead(Entity entity, Value into)
        {
            if (into.Type != Type)
            {
                throw new ArgumentException($"The value is not a {Type.Name}.", nameof(into));
            }

            return entity.Live is Held held && world.Read(held, Type, into, kept: false);
        }

        /// <summary>
        /// Returns a new column with one number of the component, such as "HP", or "Target.X" within a struct. Keep it for later frames.
        /// </summary>
        public FieldColumn Field(string path) => Add(new FieldColumn(world, Type, path, 0, false));

        /// <summary>Returns a new column that trails one number of the component, so that it can be shown smoothly.</summary>
        /// <param name="path">The field, as for <see cref="Field"/>.</param>
        /// <param name="seconds">The time in which it gets within 1/e of a new value.</param>
        /// <param name="angle">Whether it is in radians, and takes the short way round.</param>
        public FieldColumn Eased(string path, double seconds, bool angle = false) => seconds > 0 && double.IsFinite(seconds)
            ? Add(new FieldColumn(world, Type, path, seconds, angle))
            : throw new ArgumentOutOfRangeException(nameof(seconds), "The time must be positive and finite.");

        internal T Add<T>(T column) where T : IComponentColumn
        {
            columns.Add(column);
            foreach (Held held in world.Rows.Entities.Values)
            {
                Fill(held);
            }

            return column;
        }

        /// <summary>Brings an entity's row up to date, once in an update.</summary>
        internal void Refresh(Held held)
        {
            if (columns.Count > 0 && marks.Items[held.Row].Update != world.UpdateNumber)
            {
                marks.Items[held.Row].Update = world.UpdateNumber;
                Fill(held);
            }
        }

        internal void Release(Held held) => world.Allowance.Refund(marks.Items[held.Row].Weight);

        /// <summary>Keeps the value that an entity has before its first change in an update, if that will be needed.</summary>
        internal void NoteChanging(Held held)
        {
            if (ItemChanged == null || !Type.Form.HoldsCollection || held.EnteredIn == world.UpdateNumber || earlier.ContainsKey(held))
            {
                return;
            }

            if (spareValues.Count == 0)
            {
                world.Allowance.Charge(Type.Form.LeastNodes * Value.Size);
                spareValues.Push(Type.NewValue());
            }
            earlier[held] = world.Read(held, Type, spareValues.Peek(), kept: true) ? spareValues.Pop() : null;
        }

        internal void TellChanged(Held held)
        {
            if (earlier.Remove(held, out Value? before))
            {
                compared = held.Entity;
                Value after = spareValues.Count > 0 ? spareValues.Pop() : Type.NewValue();
                differ.Compare(Type.Form, before, world.Read(held, Type, after, kept: true) ? after : null);
                spareValues.Push(after);
                if (before != null)
                {
                    spareValues.Push(before);
                }
            }
            Changed?.Invoke(held.Entity);
        }

        private void Fill(Held held)
        {
            bool has = world.Read(held, Type, scratch, kept: true);
            ref Mark mark = ref marks.Items[held.Row];
            double weight = has ? world.Converter.Decoder.Weight : 0;
            if (weight != mark.Weight && !world.TryCharge(weight - mark.Weight))
            {
                return;
            }

            mark.Weight = weight;
            foreach (IComponentColumn column in columns)
            {
                column.Store(held.Row, has ? scratch : null);
            }
        }

        private struct Mark
        {
            public long Update;

            /// <summary>What the row's collections and texts have been charged.</summary>
            public double Weight;
        }
    }

    /// <summary>
    /// One component of all entities, as a column of generated structs. <see cref="Client.Components{T}"/> returns it.
    /// The lists and dictionaries in a struct are the client's, which uses them again, so copy any that you keep.
    /// </summary>
    public sealed class ComponentTable<T> : IComponentColumn where T : struct, IComponentRecord
    {
        private readonly ComponentTable table;
        private readonly Column<T> values;

        internal ComponentTable(Rows rows, ComponentTable table)
        {
            this.table = table;
            values = new Column<T>(rows, default, (int)Math.Min(8 * table.Type.Form.LeastNodes, 1024));
            table.Add(this);
        }

        /// <inheritdoc cref="ComponentTable.Changed"/>
        public event Action<Entity>? Changed
        {
            add => table.Changed += value;
            remove => table.Changed -= value;
        }

        /// <inheritdoc cref="ComponentTable.ItemChanged"/>
        public event Action<Entity, ItemUpdate>? ItemChanged
        {
            add => table.ItemChanged += value;
            remove => table.ItemChanged -= value;
        }

        /// <summary>The components by row. An entity that lacks one has the default, whose strings and collections are null.</summary>
        public ReadOnlySpan<T> Values => values.Values;

        /// <summary>The component of an entity that exists, or the default if it has none.</summary>
        public ref readonly T this[Entity entity] => ref values[entity];

        /// <inheritdoc cref="ComponentTable.Has"/>
        public bool Has(Entity entity) => table.Has(entity);

        /// <summary>Gets an entity's component, if the entity exists and has one.</summary>
        public bool TryGet(Entity entity, out T component)
        {
            bool has = Has(entity);
            component = has ? values[entity] : default;
            return has;
        }

        /// <inheritdoc cref="ComponentTable.Eased"/>
        public FieldColumn Eased(string path, double seconds, bool angle = false) => table.Eased(path, seconds, angle);

        void IComponentColumn.Store(int row, Value? value)
        {
            if (value == null)
            {
                values.Items[row] = default;
            }
            else
            {
                values.Items[row].Read(value);
            }
        }
    }
}
