using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Drawing;

namespace Dunlin.Internal
{
    /// <summary>What an entity needs in a frame beyond the usual. The smoother reads these to pass over the entity itself.</summary>
    [Flags]
    internal enum Traits : byte
    {
        None = 0,
        Placed = 1,

        /// <summary>It is drawn in the past, and has a History.</summary>
        Buffered = 2,

        /// <summary>It has a Body.</summary>
        Shaped = 4,

        /// <summary>It has or had a rotation, a spin, a scale or a tilt, so it may need a Body.</summary>
        MayShape = 8,

        /// <summary>It has a Ride.</summary>
        Riding = 16,

        /// <summary>Its motion is predicted.</summary>
        Led = 32,
    }

    /// <summary>The client's entities, side by side in columns. The last row fills the gap of one that goes.</summary>
    internal sealed class Rows
    {
        private const int EntityBytes = 400;
        private readonly List<IColumn> columns = new();
        private readonly Stack<Held> spare = new();
        private readonly Allowance allowance;
        private int capacity;

        public Rows(Allowance allowance)
        {
            this.allowance = allowance;
            Entities = new Column<Held>(this, null!, 8);
            Ids = new Column<uint>(this, 0, 4);
            Traits = new Column<Traits>(this, default, 1);
            Placed = new Column<bool>(this, false, 1);
            Styles = new Column<Smoothing?>(this, null, 8);
            Legs = new Column<Leg>(this, default, 120);
            Offsets = new Column<Offset>(this, Offset.Undrawn, 72);
            Drawn = new Column<DrawnPose>(this, default, 56);
            Truths = new Column<Placement>(this, default, 32);
            Rotations = new Column<Quat>(this, Quat.Identity, 32);
            Scales = new Column<Vec3>(this, Vec3.One, 24);
        }

        public int Count { get; private set; }

        public Column<Held> Entities { get; }

        public Column<uint> Ids { get; }

        public Column<Traits> Traits { get; }

        /// <summary>It says the same as the trait, for the game to read.</summary>
        public Column<bool> Placed { get; }

        /// <summary>An entity with null has the default style.</summary>
        public Column<Smoothing?> Styles { get; }

        public Column<Leg> Legs { get; }

        public Column<Offset> Offsets { get; }

        public Column<DrawnPose> Drawn { get; }

        public Column<Placement> Truths { get; }

        public Column<Quat> Rotations { get; }

        public Column<Vec3> Scales { get; }

        /// <summary>The entities that the server means the client to have.</summary>
        public Dictionary<uint, Held> ById { get; } = new();

        /// <summary>Those that have left, until the game has been told.</summary>
        public Dictionary<uint, Held> Departed { get; } = new();

        public Entity Find(uint id) => ById.TryGetValue(id, out Held? held) || Departed.TryGetValue(id, out held) ? held.Entity : default;

        public void Attach(IColumn column)
        {
            column.Grow(capacity);
            columns.Add(column);
        }

        public void Detach(IColumn column) => columns.Remove(column);

        public Held Add(uint id, Template template)
        {
            allowance.NoteEntities(Count + 1);
            if (Count == capacity)
            {
                Grow();
            }

            if (spare.Count == 0)
            {
                allowance.Charge(EntityBytes);
                spare.Push(new Held(this, allowance));
            }
            Held held = spare.Pop();
            held.Row = Count++;
            held.Template = template;
            Entities.Items[held.Row] = held;
            Ids.Items[held.Row] = id;
            Styles.Items[held.Row] = template.Style;
            return held;
        }

        public void Remove(Held held)
        {
            int last = --Count;
            Entities.Items[last].Row = held.Row;
            foreach (IColumn column in columns)
            {
                column.TakeLast(held.Row, last);
            }

            held.Reset();
            spare.Push(held);
        }

        private void Grow()
        {
            int added = Math.Max(64, capacity / 3);
            allowance.Charge((double)added * columns.Sum(column => column.BytesPerRow));
            capacity += added;
            foreach (IColumn column in columns)
            {
                column.Grow(capacity);
            }
        }
    }
}
