using System.Collections.Generic;
using System.Linq;

namespace Dunlin.Values
{
    /// <summary>The client's types beside the server's. A client without types of its own has the server's.</summary>
    internal sealed class Catalog
    {
        private const int MostConflictsNamed = 20;
        private readonly SchemaType?[] servedByOwn;
        private readonly SchemaType?[] ownByServed;
        private readonly Pairing?[] pairings;

        public Catalog(Schema own, Schema served)
        {
            Own = own;
            Served = served;
            servedByOwn = Pairing.Match(own.Types, served.Types).Select(index => index < 0 ? null : served.Types[index]).ToArray();
            ownByServed = new SchemaType?[served.Types.Count];
            pairings = new Pairing?[own.Types.Count];
            var conflicts = new List<string>();
            foreach (SchemaType type in own.Types)
            {
                if (ServedFor(type) is not SchemaType other)
                {
                    continue;
                }

                if (other.Kind != type.Kind)
                {
                    conflicts.Add($"{type.Name}: the client's is of the kind {type.Kind}, the server's of the kind {other.Kind}");
                }

                ownByServed[other.Index] = type;
                pairings[type.Index] = new Pairing(other.Form, type.Form, type.Name, conflicts);
            }
            if (conflicts.Count > 0)
            {
                throw new SessionEndedException(
                    EndCause.Mismatch,
                    $"the schemas conflict: {string.Join("; ", conflicts.Take(MostConflictsNamed))}");
            }
        }

        public Schema Own { get; }

        public Schema Served { get; }

        public SchemaType? ServedFor(SchemaType own) => servedByOwn[own.Index];

        public SchemaType? OwnFor(SchemaType served) => ownByServed[served.Index];

        /// <summary>Returns null if the server lacks the type.</summary>
        public Pairing? PairingOf(SchemaType own) => pairings[own.Index];

        /// <summary>Returns null if the client lacks the type.</summary>
        public Pairing? PairingOfServed(SchemaType served) => OwnFor(served) is SchemaType own ? PairingOf(own) : null;
    }
}
