using System;
using System.Collections;
using System.Collections.Generic;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>Why an entity was removed.</summary>
    public enum RemoveReason
    {
        /// <summary>It is too far away, or there is no room for it.</summary>
        OutOfView,

        /// <summary>The player may no longer see it.</summary>
        Hidden,

        /// <summary>It is no more.</summary>
        Destroyed,
    }

    /// <summary>
    /// A client's entities, as the rows from 0 to <see cref="Count"/>. An update may move rows, so get the spans again after each.
    /// </summary>
    public sealed class EntityTable : IReadOnlyList<Entity>
    {
        private readonly Rows rows;

        internal EntityTable(Rows rows)
        {
            this.rows = rows;
        }

        /// <summary>An entity has arrived, with all its components in place.</summary>
        public event Action<Entity>? Added;

        /// <summary>An entity leaves. Its last values can still be read.</summary>
        public event Action<Entity, RemoveReason>? Removed;

        /// <summary>An entity is about to lose its row. That comes straight after its removal, unless its style has it linger.</summary>
        public event Action<Entity>? Freed;

        /// <summary>The number of rows.</summary>
        public int Count => rows.Count;

        /// <summary>The ids by row. One that lingers has 0.</summary>
        public ReadOnlySpan<uint> Ids => rows.Ids.Values;

        /// <summary>Whether each row's entity has a position. A score has none, and nor do the tiles of the fog.</summary>
        public ReadOnlySpan<bool> Placed => rows.Placed.Values;

        /// <summary>The poses to draw, by row. They are zero for an entity that is not placed.</summary>
        public ReadOnlySpan<DrawnPose> Drawn => rows.Drawn.Values;

        /// <summary>The rotations to draw, by row.</summary>
        public ReadOnlySpan<Quat> DrawnRotations => rows.Rotations.Values;

        /// <summary>The scales to draw, by row.</summary>
        public ReadOnlySpan<Vec3> DrawnScales => rows.Scales.Values;

        /// <summary>The poses without smoothing, by row.</summary>
        public ReadOnlySpan<Placement> TruePoses => rows.Truths.Values;

        /// <summary>The entity in a row.</summary>
        public Entity this[int row] => rows.Entities.Values[row].Entity;

        /// <summary>
        /// Returns the entity that has an id, or the default if the client does not hold it. One that leaves is found until it has been
        /// <see cref="Removed"/>.
        /// </summary>
        public Entity Find(uint id) => rows.Find(id);

        /// <summary>Returns a column for the game's own data. Each new entity starts with the same value.</summary>
        public Column<T> CreateColumn<T>(T initial = default!) => new(rows, initial, 0);

        /// <summary>Returns the entities in the order of their rows, for a foreach.</summary>
        public Enumerator GetEnumerator() => new(this);

        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator()
        {
            foreach (Entity entity in this)
            {
                yield return entity;
            }
        }

        IEnumerator IEnumerable.GetEnumerator() => ((IEnumerable<Entity>)this).GetEnumerator();

        internal void TellAdded(Entity entity) => Added?.Invoke(entity);

        internal void TellRemoved(Entity entity, RemoveReason reason) => Removed?.Invoke(entity, reason);

        internal void TellFreed(Entity entity) => Freed?.Invoke(entity);

        /// <summary>Goes through the rows.</summary>
        public struct Enumerator
        {
            private readonly EntityTable table;
            private int row;

            internal Enumerator(EntityTable table)
            {
                this.table = table;
                row = -1;
            }

            /// <summary>The entity that it has got to.</summary>
            public readonly Entity Current => table[row];

            /// <summary>Moves on, and says whether there is another.</summary>
            public bool MoveNext() => ++row < table.Count;
        }
    }
}
