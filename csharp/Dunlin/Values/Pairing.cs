using System;
using System.Collections.Generic;
using System.Linq;

namespace Dunlin.Values
{
    /// <summary>A form on the wire, and the client's own form that it converts to and from.</summary>
    internal sealed class Pairing
    {
        /// <summary>Pairs two forms all the way down, and adds any conflicts to a list. A pairing with one must not be used.</summary>
        public Pairing(Form served, Form own, string path, List<string> conflicts)
        {
            Served = served;
            Own = own;
            Path = path;
            if (FamilyOf(served) != FamilyOf(own) && (served.Kind != ValueKind.Enum || own.Kind != ValueKind.Enum))
            {
                conflicts.Add($"{path}: the client has {FamilyOf(own)}, the server has {FamilyOf(served)}");
                return;
            }
            Item = served.Item == null ? null : new Pairing(served.Item, own.Item!, path, conflicts);
            if (served.Kind != ValueKind.Struct)
            {
                return;
            }

            int[] servedIndexes = Match(own.Fields, served.Fields);
            Fields = new Pairing?[served.Fields.Length];
            for (int i = 0; i < own.Fields.Length; i++)
            {
                if (servedIndexes[i] is int index and >= 0)
                {
                    // A path is only for messages, and a server's names could make very long ones.
                    string inner = path.Length > 256 ? path : $"{path}.{own.Fields[i].Name}";
                    Fields[index] = new Pairing(served.Fields[index], own.Fields[i], inner, conflicts) { OwnIndex = i };
                }
            }
            Lacking = Enumerable.Range(0, own.Fields.Length).Where(i => servedIndexes[i] < 0).ToArray();
        }

        public Form Served { get; }

        public Form Own { get; }

        public string Path { get; }

        /// <summary>For a field, its place in the client's struct.</summary>
        public int OwnIndex { get; private set; }

        public Pairing? Item { get; }

        /// <summary>These go by the server's fields, with null for each that the client lacks.</summary>
        public Pairing?[] Fields { get; } = Array.Empty<Pairing?>();

        /// <summary>The places of the client's fields that the server lacks.</summary>
        public int[] Lacking { get; } = Array.Empty<int>();

        /// <summary>Whether the two are encoded alike, field for field.</summary>
        public bool IsExact =>
            Served.Signature == Own.Signature && Lacking.Length == 0 && Fields.Select((each, i) => each?.OwnIndex == i).All(same => same);

        public static Pairing WithItself(Form form) => new(form, form, form.Name, new List<string>());

        /// <summary>Returns, for each of the client's types or fields, the place of the server's that it stands for, or −1.</summary>
        public static int[] Match(IReadOnlyList<INamed> own, IReadOnlyList<INamed> served)
        {
            var present = new Dictionary<string, int>(StringComparer.Ordinal);
            var former = new Dictionary<string, int>(StringComparer.Ordinal);
            for (int i = 0; i < served.Count; i++)
            {
                present[served[i].Name] = i;
                foreach (string name in served[i].FormerNames)
                {
                    former[name] = i;
                }
            }
            int[] matches = Enumerable.Repeat(-1, own.Count).ToArray();
            var taken = new HashSet<int>();
            void Try(int i, Dictionary<string, int> names, string name)
            {
                if (matches[i] < 0 && names.TryGetValue(name, out int index) && taken.Add(index))
                {
                    matches[i] = index;
                }
            }
            for (int i = 0; i < own.Count; i++)
            {
                Try(i, present, own[i].Name);
            }

            for (int i = 0; i < own.Count; i++)
            {
                Try(i, former, own[i].Name);
            }

            for (int i = 0; i < own.Count; i++)
            {
                foreach (string name in own[i].FormerNames)
                {
                    Try(i, present, name);
                    Try(i, former, name);
                }
            }
            return matches;
        }

        private static string FamilyOf(Form form) => form.Kind switch
        {
            ValueKind.Flag => "a boolean",
            ValueKind.Enum => form.IsTextEnum ? "text" : "a number",
            ValueKind.Whole or ValueKind.Real => "a number",
            ValueKind.Entity => "an entity",
            ValueKind.Rotation => "a rotation",
            ValueKind.Text => "text",
            ValueKind.Bytes => "an own encoding",
            ValueKind.List or ValueKind.Array => "a list",
            ValueKind.Map => "a map",
            _ => "a struct",
        };
    }
}
