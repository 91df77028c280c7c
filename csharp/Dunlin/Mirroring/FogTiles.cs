using System.Collections.Generic;
using Dunlin.Internal;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>Keeps track of the entities that carry the fog's map, and draws that when it is asked for.</summary>
    internal sealed class FogTiles
    {
        // These are the largest map for sixteen teams.
        private const int MostTiles = 1 << 16;
        private readonly World world;
        private readonly HashSet<Held> carriers = new();
        private readonly Pairing? pairing;
        private readonly Value? tile;
        private bool stale;

        public FogTiles(World world)
        {
            this.world = world;
            if (world.Catalog!.Served.Find(FogMap.TileName) is { Kind: SchemaKind.Component } type && FogMap.IsTile(type.Form))
            {
                Type = type;
                pairing = Pairing.WithItself(type.Form);
                tile = type.NewValue();
            }
        }

        public SchemaType? Type { get; }

        public void NoteChange(Held held)
        {
            Fault.Unless(!carriers.Add(held) || carriers.Count <= MostTiles, "the fog has too many tiles");
            stale = true;
        }

        public void NoteLeave(Held held) => stale |= carriers.Count > 0 && carriers.Remove(held);

        public void Draw(FogMap map)
        {
            if (!stale)
            {
                return;
            }

            stale = false;
            map.Clear();
            foreach (Held held in carriers)
            {
                if (world.Read(held.Parts, Type!, pairing!, tile!, kept: true))
                {
                    map.Add(tile!);
                }
            }
        }
    }
}
