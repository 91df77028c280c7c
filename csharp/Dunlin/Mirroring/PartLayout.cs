using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>The fields of a component that have one audience and one band.</summary>
    internal sealed class Part
    {
        public Part(SchemaType type, Pairing? pairing, int scope, int[] fields)
        {
            Type = type;
            Scope = scope;
            Fields = fields;
            Forms = Array.ConvertAll(fields, index => type.Form.Fields[index]);
            Pairings = Array.ConvertAll(fields, index => pairing?.Fields[index]);
            IsKept = pairing != null;
            IsEditable = Forms.Any(form => form.HoldsCollection);
        }

        public SchemaType Type { get; }

        public int Scope { get; }

        /// <summary>The places of its fields in the type.</summary>
        public int[] Fields { get; }

        public Form[] Forms { get; }

        /// <summary>It has null for each field that the client lacks.</summary>
        public Pairing?[] Pairings { get; }

        /// <summary>Whether the client has a use for its type.</summary>
        public bool IsKept { get; }

        public bool IsEditable { get; }
    }

    /// <summary>How the server's components are cut into parts.</summary>
    internal sealed class PartLayout
    {
        private const int MostScopes = 16;
        private const int MostParts = 65_535;
        private readonly List<Part> parts = new();

        // This goes by the type, and has one more for the end.
        private readonly int[] firstParts;

        public PartLayout(Catalog catalog)
        {
            Schema served = catalog.Served;
            var scopes = new List<string> { "" };
            firstParts = new int[served.Types.Count + 1];
            foreach (SchemaType type in served.Types)
            {
                bool isBuiltIn = type.Name is PoseParts.RotationName or PoseParts.ScaleName or FogMap.TileName;
                if (type.Kind == SchemaKind.Component)
                {
                    AddParts(type, isBuiltIn ? Pairing.WithItself(type.Form) : catalog.PairingOfServed(type), scopes);
                }

                firstParts[type.Index + 1] = parts.Count;
            }
            Fault.Unless(parts.Count <= MostParts, "the schema has too many parts");
            NumberBits = BitReader.BitLength((ulong)Math.Max(0, parts.Count - 1));
        }

        public int Count => parts.Count;

        public int NumberBits { get; }

        public Part this[int number] => parts[number];

        public bool Has(PartSet set, SchemaType served)
        {
            int index = set.From(firstParts[served.Index]);
            return index < set.Count && set[index].Number < firstParts[served.Index + 1];
        }

        /// <summary>Gives a set the parts that another has of one type.</summary>
        public void Copy(PartSet from, SchemaType served, PartSet to) =>
            to.CopyFrom(from, from.From(firstParts[served.Index]), from.From(firstParts[served.Index + 1]));

        /// <summary>Puts a component together from the parts that a set has of it.</summary>
        public void Decode(PartSet set, SchemaType served, Pairing pairing, Value into, ValueDecoder decoder, BitReader reader)
        {
            into.Clear();
            ValueDecoder.FillLacking(pairing, into);
            int end = firstParts[served.Index + 1];
            for (int index = set.From(firstParts[served.Index]); index < set.Count && set[index].Number < end; index++)
            {
                set.Open(index, reader);
                int[] fields = parts[set[index].Number].Fields;
                for (int i = 0; i < fields.Length; i++)
                {
                    if ((set[index].Missing >> i & 1) == 0)
                    {
                        decoder.ReadField(reader, pairing, fields[i], into);
                    }
                }
            }
        }

        private void AddParts(SchemaType type, Pairing? pairing, List<string> scopes)
        {
            Form[] fields = type.Form.Fields;
            if (fields.Length == 0)
            {
                parts.Add(new Part(type, pairing, 0, Array.Empty<int>()));
            }

            foreach (IGrouping<string, int> group in Enumerable.Range(0, fields.Length).GroupBy(index => fields[index].Scope))
            {
                if (!scopes.Contains(group.Key))
                {
                    scopes.Add(group.Key);
                }

                Fault.Unless(scopes.Count <= MostScopes, "the schema has too many audiences and bands");
                parts.Add(new Part(type, pairing, scopes.IndexOf(group.Key), group.ToArray()));
            }
        }
    }
}
