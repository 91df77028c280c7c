using System;
using System.Collections.Generic;
using Dunlin.Internal;
using Dunlin.Values;

namespace Dunlin
{
    /// <summary>One component of all entities. <see cref="Client.Components(string)"/> returns it.</summary>
    public sealed class ComponentTable
    {
        private readonly World world;
        private readonly List<IComponentColumn> columns = new();
        private readonly Column<long> refreshedIn;
        private readonly Value scratch;
        private ItemWatcher? itemWatcher;

        internal ComponentTable(World world, SchemaType type)
        {
            this.world = world;
            Type = type;
            scratch = type.NewValue();
            refreshedIn = new Column<long>(world.Rows, 0, 8);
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

            return entity.Live is Held held && world.Read(held.Parts, Type, into, kept: false);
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
            if (columns.Count > 0 && refreshedIn.Items[held.Row] != world.UpdateNumber)
            {
                refreshedIn.Items[held.Row] = world.UpdateNumber;
                Fill(held);
            }
        }

        /// <summary>Comes before an entity's row is freed.</summary>
        internal void Release(Held held) => Store(held.Row, null);

        internal void NoteChanging(Held held)
        {
            if (ItemChanged != null && Type.Form.HoldsCollection)
            {
                itemWatcher ??= new ItemWatcher(world, Type, TellItem);
                itemWatcher.NoteChanging(held);
            }
        }

        internal void TellChanged(Held held)
        {
            itemWatcher?.Tell(held);
            Changed?.Invoke(held.Entity);
        }

        private void TellItem((Entity Entity, ItemUpdate Item) change) => ItemChanged?.Invoke(change.Entity, change.Item);

        private void Fill(Held held) => Store(held.Row, world.Read(held.Parts, Type, scratch, kept: true) ? scratch : null);

        private void Store(int row, Value? value)
        {
            foreach (IComponentColumn column in columns)
            {
                column.Store(row, value);
            }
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
        private readonly Column<bool> present;
        private readonly World world;

        /// <summary>What each row's collections and texts have been charged.</summary>
        private readonly Column<double> charges;

        internal ComponentTable(World world, ComponentTable table)
        {
            this.world = world;
            present = new Column<bool>(world.Rows, false, 1);
            charges = new Column<double>(world.Rows, 0, 8);
            this.table = table;
            values = new Column<T>(world.Rows, default, table.Type.Form.InlineBytes);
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

        /// <summary>Whether each row's entity has the component.</summary>
        public ReadOnlySpan<bool> Present => present.Values;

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
            double charge = value == null ? 0 : Footprint.Beyond(value);
            if (charge != charges.Items[row] && !world.TryCharge(charge - charges.Items[row]))
            {
                return;
            }

            charges.Items[row] = charge;
            present.Items[row] = value != null;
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
