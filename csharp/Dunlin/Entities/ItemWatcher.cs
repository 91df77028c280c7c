using System;
using System.Collections.Generic;
using Dunlin.Mirroring;
using Dunlin.Values;

namespace Dunlin.Internal
{
    /// <summary>Works out the changes to the items of one component, from the encoding that each entity had before an update.</summary>
    internal sealed class ItemWatcher
    {
        private readonly World world;
        private readonly SchemaType type;
        private readonly Dictionary<Held, PartSet> earlier = new();
        private readonly Stack<PartSet> spare = new();
        private readonly ItemDiffer differ;
        private readonly Value before;
        private readonly Value after;
        private Entity compared;

        public ItemWatcher(World world, SchemaType type, Action<(Entity Entity, ItemUpdate Item)> tell)
        {
            this.world = world;
            this.type = type;
            before = type.NewValue();
            after = type.NewValue();
            differ = new ItemDiffer(item => world.Callbacks.Call((compared, item), tell));
        }

        /// <summary>Comes before each change to an entity's component.</summary>
        public void NoteChanging(Held held)
        {
            if (held.EnteredIn == world.UpdateNumber || earlier.ContainsKey(held))
            {
                return;
            }

            PartSet copy = spare.Count > 0 ? spare.Pop() : new PartSet(world.Allowance);
            earlier[held] = copy;
            world.Layout!.Copy(held.Parts, world.Catalog!.ServedFor(type)!, copy);
        }

        public void Tell(Held held)
        {
            if (!earlier.Remove(held, out PartSet? copy))
            {
                return;
            }

            compared = held.Entity;
            bool had = world.Read(copy, type, before, kept: true);
            bool has = world.Read(held.Parts, type, after, kept: true);
            copy.Clear();
            spare.Push(copy);
            differ.Compare(type.Form, had ? before : null, has ? after : null);
        }
    }
}
