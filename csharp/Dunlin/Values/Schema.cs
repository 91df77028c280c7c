using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin
{
    /// <summary>What a declared type is for.</summary>
    public enum SchemaKind
    {
        /// <summary>A component, a tag or a shared value of entities.</summary>
        Component,

        /// <summary>A message from a client to the server.</summary>
        Command,

        /// <summary>A message from the server to clients.</summary>
        Event,

        /// <summary>What a player's controls say in one tick.</summary>
        Input,
    }

    /// <summary>One of the types that a server and its clients exchange.</summary>
    public sealed class SchemaType : INamed
    {
        private const int MostFields = 64;
        private readonly string[] formerNames;

        internal SchemaType(Json json, int index)
        {
            Fault.Unless(
                json.Members.Keys.All(key => key is "name" or "was" or "kind" or "fields"),
                "a type has a key that does not belong");
            Index = index;
            Name = FormParser.Name(json["name"]);
            formerNames = FormParser.FormerNames(json);
            Kind = json["kind"].Text switch
            {
                "component" or "shared" => SchemaKind.Component,
                "command" => SchemaKind.Command,
                "event" => SchemaKind.Event,
                "input" => SchemaKind.Input,
                _ => throw Fault.Malformed("a type is of no known kind"),
            };
            Form = FormParser.Struct(json["fields"].Items, 0);
            Form.Name = Name;
            Fault.Unless(Form.Fields.Length <= MostFields && Form.MostBits <= 8.0 * FormParser.MostEncodedBytes, "a type is too large");
        }

        /// <summary>Its name in the schema.</summary>
        public string Name { get; }

        /// <summary>What it is for.</summary>
        public SchemaKind Kind { get; }

        string[] INamed.FormerNames => formerNames;

        internal int Index { get; }

        internal Form Form { get; }

        /// <summary>Returns a new value of this type, with every field zero or empty.</summary>
        public Value NewValue() => new(Form) { Type = this };
    }

    /// <summary>
    /// The types that a server and its clients exchange. "dunlin gen cs" writes a game's. It does not change, so clients may share one.
    /// </summary>
    public sealed class Schema
    {
        private const int MostTypes = 4096;
        private readonly SchemaType[] types;
        private readonly Dictionary<string, SchemaType> byName;

        internal Schema(Json json, ulong fingerprint)
        {
            Fault.Unless(
                json.Members.Count == 1 && json["types"].Items.Count <= MostTypes,
                "the schema is too large, or has a key that does not belong");
            types = json["types"].Items.Select((type, index) => new SchemaType(type, index)).ToArray();
            FormParser.RequireUniqueNames(types);
            Fault.Unless(types.Count(type => type.Kind == SchemaKind.Input) <= 1, "the schema has two inputs");
            byName = types.ToDictionary(type => type.Name, StringComparer.Ordinal);
            Fingerprint = fingerprint;
        }

        /// <summary>Its types, in the order of their names.</summary>
        public IReadOnlyList<SchemaType> Types => types;

        /// <summary>The first eight bytes of the description's hash, with the first as the highest.</summary>
        internal ulong Fingerprint { get; }

        /// <summary>Reads a description, as "dunlin gen json" writes it.</summary>
        /// <param name="description">The JSON.</param>
        /// <param name="fingerprint">The hash that "dunlin gen cs" gives, which saves a round trip with a server of the same build.</param>
        /// <exception cref="FormatException">The text is not a description.</exception>
        public static Schema Parse(string description, ulong fingerprint = 0)
        {
            try
            {
                // Zero would accept any schema, conflicts and all.
                return new Schema(Json.Parse(description), Math.Max(fingerprint, 1));
            }
            catch (SessionEndedException fault)
            {
                throw new FormatException($"This is not a schema's description: {fault.Text}.");
            }
        }

        /// <summary>Returns the type that has a name, or null.</summary>
        public SchemaType? Find(string name) => byName.TryGetValue(name, out SchemaType? type) ? type : null;
    }
}
