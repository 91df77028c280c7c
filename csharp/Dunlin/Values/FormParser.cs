using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>Makes forms of a schema's description, and refuses what is past its limits.</summary>
    internal static class FormParser
    {
        public const int MostEncodedBytes = 1 << 20;
        private const int MostDepth = 16;
        private const int MostNameBytes = 128;

        private static readonly string[] FieldKeys = { "type", "name", "was", "default", "to", "band" };
        private static readonly Dictionary<string, string[]> KeysByType = new(StringComparer.Ordinal)
        {
            ["bool"] = Array.Empty<string>(),
            ["int"] = new[] { "min", "max" },
            ["varint"] = new[] { "min", "max" },
            ["enum"] = new[] { "names", "text" },
            ["float"] = new[] { "bits" },
            ["fixed"] = new[] { "min", "max", "step", "scale", "bits" },
            ["angle"] = new[] { "bits" },
            ["quat"] = new[] { "bits" },
            ["entity"] = new[] { "bits" },
            ["string"] = new[] { "len" },
            ["opaque"] = new[] { "len" },
            ["list"] = new[] { "len", "of" },
            ["array"] = new[] { "len", "of" },
            ["map"] = new[] { "len", "of" },
            ["struct"] = new[] { "fields" },
        };

        public static Form Struct(IEnumerable<Json> fields, int depth)
        {
            Form[] forms = fields.Select(field => Field(field, depth + 1)).ToArray();
            RequireUniqueNames(forms);
            return new Form
            {
                Kind = ValueKind.Struct,
                Fields = forms,
                Signature = $"({string.Join(",", forms.Select(field => field.Signature))})",
                LeastBits = forms.Sum(field => field.LeastBits),
                MostBits = forms.Sum(field => field.MostBits),
                LeastNodes = 1 + forms.Sum(field => field.LeastNodes),
                InlineBytes = forms.Sum(field => field.InlineBytes),
                HoldsCollection = forms.Any(field => field.HoldsCollection),
                HasOneSize = forms.All(field => field.HasOneSize),
                IsPlain = forms.All(field => field.IsPlain),
            };
        }

        public static string Name(Json json)
        {
            string name = json.Text;
            Fault.Unless(
                name.Length > 0 && Encoding.UTF8.GetByteCount(name) <= MostNameBytes && !name.Any(char.IsControl),
                "a name is empty, too long or not printable");
            return name;
        }

        public static string[] FormerNames(Json json) => json.Find("was")?.Items.Select(Name).ToArray() ?? Array.Empty<string>();

        public static void RequireUniqueNames(IEnumerable<INamed> all)
        {
            var seen = new HashSet<string>(StringComparer.Ordinal);
            Fault.Unless(all.SelectMany(each => each.FormerNames.Append(each.Name)).All(seen.Add), "a name is used twice");
        }

        private static Form Field(Json json, int depth)
        {
            Form form = Parse(json, depth);
            form.Name = Name(json["name"]);
            form.FormerNames = FormerNames(json);
            string? audience = json.Find("to")?.Text;
            int? band = json.Find("band")?.Integer(0, 7);
            form.Scope = audience == null && band == null ? "" : $"{band}|{audience}";
            return form;
        }

        private static Form Parse(Json json, int depth)
        {
            string type = json["type"].Text;
            Fault.Unless(KeysByType.TryGetValue(type, out string[]? keys), "a value is of no known type");
            Fault.Unless(
                json.Members.Keys.All(key => keys.Contains(key) || FieldKeys.Contains(key)),
                "a value has a key that does not belong");
            Fault.Unless(depth <= MostDepth + 1, "values are nested too deeply");
            Form form = type switch
            {
                "bool" => Coded(ValueKind.Flag, new IntegerCode(default, Number.Of(1))),
                "int" or "varint" =>
                    Coded(ValueKind.Whole, new IntegerCode(Bound(json, "min"), Bound(json, "max"), type == "int" ? null : 7, widens: true)),
                "entity" => Coded(ValueKind.Entity, new IntegerCode(default, Number.Of(uint.MaxValue), json["bits"].Integer(1, 31))),
                "float" => Coded(ValueKind.Real, new FloatCode(IsSingle(json))),
                "fixed" =>
                    Coded(
                        ValueKind.Real,
                        new FixedCode(Units(json, "min"), Units(json, "max"), Units(json, "step"), Units(json, "scale"), IsSingle(json))),
                "angle" => Coded(ValueKind.Real, new AngleCode(json["bits"].Integer(2, 20))),
                "enum" => Enum(json),
                "quat" => Rotation(json["bits"].Integer(2, 20)),
                "string" => Blob(json, ValueKind.Text),
                "opaque" => Blob(json, ValueKind.Bytes),
                "list" => Collection(json, ValueKind.List, depth),
                "array" => Collection(json, ValueKind.Array, depth),
                "map" => Collection(json, ValueKind.Map, depth),
                _ => Struct(json["fields"].Items, depth),
            };
            Fault.Unless(form.LeastBits > 0, "a struct has no fields");
            form.Signature += type + string.Join(
                ",",
                keys.Select(key => Convert.ToString(json.Find(key)?.Content as IConvertible, CultureInfo.InvariantCulture)));
            form.Default = json.Find("default")?.Text;
            return form;
        }

        private static Number Bound(Json json, string key) => Number.ParseInteger(json[key].Text);

        private static long Units(Json json, string key)
        {
            double units = Bound(json, key).Real;
            Fault.Unless(Math.Abs(units) <= 1L << 52, "a number's bounds or steps are too large");
            return (long)units;
        }

        private static bool IsSingle(Json json)
        {
            double bits = json["bits"].Number;
            Fault.Unless(bits is 32 or 64, "a float has neither 32 bits nor 64");
            return bits == 32;
        }

        private static Form Coded(ValueKind kind, NumberCode code) =>
            new()
            {
                Kind = kind,
                Code = code,
                LeastBits = code.LeastBits,
                MostBits = code.MostBits,
                HasOneSize = code.HasOneSize,
                IsPlain = code.IsPlain,
            };

        private static Form Rotation(int bits) => new()
        {
            Kind = ValueKind.Rotation,
            InlineBytes = 32,
            Bits = bits,
            LeastBits = 2 + 3 * bits,
            MostBits = 2 + 3 * bits,
            HasOneSize = true,
        };

        private static Form Enum(Json json)
        {
            string[] names = json["names"].Items.Select(Name).ToArray();
            Form form = Coded(ValueKind.Enum, new IntegerCode(default, Number.Of(names.Length - 1)));
            form.Names = names;
            form.IndexByName = new Dictionary<string, int>(StringComparer.Ordinal);
            for (int i = 0; i < names.Length; i++)
            {
                Fault.Unless(form.IndexByName.TryAdd(names[i], i), "an enum has a name twice");
            }

            form.IsTextEnum = json.Find("text")?.Flag ?? false;
            form.Signature = string.Join("|", names);
            return form;
        }

        private static Form Blob(Json json, ValueKind kind)
        {
            int length = json["len"].Integer(1, MostEncodedBytes);
            return new Form { Kind = kind, Length = length, LeastBits = 1, MostBits = 8.0 * length };
        }

        private static Form Collection(Json json, ValueKind kind, int depth)
        {
            int length = json["len"].Integer(1, 8 * MostEncodedBytes);
            // The struct of a map's key and value is no level of its own.
            Form item = Parse(json["of"], kind == ValueKind.Map && json["of"].Find("fields") != null ? depth : depth + 1);
            bool isEntry = item.Fields.Length == 2 && item.Fields[0].Kind is ValueKind.Whole or ValueKind.Text;
            Fault.Unless(kind != ValueKind.Map || isEntry, "a map's items are not a key and a value");
            bool isArray = kind == ValueKind.Array;
            return new Form
            {
                Kind = kind,
                Length = length,
                Item = item,
                Signature = $"[{item.Signature}]",
                LeastBits = isArray ? length * item.LeastBits : 1,
                MostBits = length * item.MostBits,
                LeastNodes = 1 + (isArray ? length * item.LeastNodes : 0),
                HoldsCollection = true,
                HasOneSize = isArray && item.HasOneSize,
                IsPlain = isArray && item.IsPlain,
            };
        }
    }
}
