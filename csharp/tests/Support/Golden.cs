using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>
    /// Reads the files in web/testdata, which the Go client has written, and converts between values and their notation there.
    /// </summary>
    internal static class Golden
    {
        private const double Exact = 1L << 53;

        public static Json Read(string name)
        {
            var folder = new DirectoryInfo(Directory.GetCurrentDirectory());
            while (!Directory.Exists(Path.Combine(folder.FullName, "web", "testdata")))
            {
                folder = folder.Parent ?? throw new DirectoryNotFoundException("Run the tests from within the repository.");
            }
            using var text = new StreamReader(
                new GZipStream(
                    File.OpenRead(Path.Combine(folder.FullName, "web", "testdata", $"{name}.json.gz")),
                    CompressionMode.Decompress));
            return Json.Parse(text.ReadToEnd());
        }

        /// <summary>Takes a hash and a description in one text.</summary>
        public static Schema SchemaOf(Json fingerprint) =>
            Schema.Parse(fingerprint.Text.Substring(16), Convert.ToUInt64(fingerprint.Text.Substring(0, 16), 16));

        public static byte[] Bytes(this Json json) => Convert.FromBase64String(json.Text);

        public static IReadOnlyList<Json> ItemsOf(this Json json, string key) => json.Find(key)?.Items ?? Array.Empty<Json>();

        public static object Plain(this Json json) => json?.Content switch
        {
            List<Json> items => items.Select(Plain).ToList(),
            Dictionary<string, Json> members => members.ToDictionary(member => member.Key, member => Plain(member.Value)),
            _ => json?.Content,
        };

        /// <summary>Returns JSON again.</summary>
        public static string Write(this Json json) => json.Content switch
        {
            List<Json> items => $"[{string.Join(",", items.Select(Write))}]",
            Dictionary<string, Json> members =>
                $"{{{string.Join(",", members.Select(member => $"\"{member.Key}\":{Write(member.Value)}"))}}}",
            string text => $"\"{string.Concat(text.Select(c => $"\\u{(int)c:x4}"))}\"",
            bool flag => flag ? "true" : "false",
            _ => json.Number.ToString("R", CultureInfo.InvariantCulture),
        };

        /// <summary>
        /// Returns a value as the files have it. A Go client shows a reference to an entity that it lacks as 0, so ids go through a
        /// function.
        /// </summary>
        public static object Plain(this Value value, Func<uint, uint> shownId = null) => value?.Kind switch
        {
            null => null,
            ValueKind.Flag => value.AsBool(),
            ValueKind.Whole when Math.Abs(value.AsDouble()) >= Exact => Tagged("$big", value.ToString()),
            ValueKind.Whole or ValueKind.Real => value.AsDouble(),
            ValueKind.Entity => shownId?.Invoke(value.AsId()) ?? value.AsId(),
            ValueKind.Enum or ValueKind.Text => value.AsText(),
            ValueKind.Bytes => Tagged("$bytes", Convert.ToBase64String(value.AsBytes() ?? Array.Empty<byte>())),
            ValueKind.Rotation =>
                new Dictionary<string, object> { ["X"] = value.AsQuat().X, ["Y"] = value.AsQuat().Y, ["Z"] = value.AsQuat().Z, ["W"] = value.AsQuat().W },
            ValueKind.Map => Tagged("$map", value.Parts().Select(entry => new[] { Plain(entry[0]), Plain(entry[1], shownId) }).ToList()),
            ValueKind.Struct => value.Parts().ToDictionary(field => field.Name, field => Plain(field, shownId)),
            _ => value.Parts().Select(item => Plain(item, shownId)).ToList(),
        };

        public static IEnumerable<Value> Parts(this Value value) => Enumerable.Range(0, value.Count).Select(i => value[i]);

        /// <summary>Undoes Plain.</summary>
        public static Value Fill(this Value value, Json json)
        {
            switch (value.Kind)
            {
                case ValueKind.Flag:
                    value.Set(json.Flag);
                    break;
                case ValueKind.Whole or ValueKind.Entity:
                    value.Number = json.Content is double small ? Number.Of((long)small) : Number.ParseInteger(json["$big"].Text);
                    break;
                case ValueKind.Real:
                    value.Set(json.Number);
                    break;
                case ValueKind.Enum when !value.Form.Names.Contains(json.Text):
                    value.Set(value.Form.IsTextEnum ? -1 : value.Form.Names.Length);
                    break;
                case ValueKind.Enum or ValueKind.Text:
                    value.Set(json.Text);
                    break;
                case ValueKind.Bytes:
                    value.Set(json["$bytes"].Bytes());
                    break;
                case ValueKind.Rotation:
                    value.Set(new Quat(json["X"].Number, json["Y"].Number, json["Z"].Number, json["W"].Number));
                    break;
                default:
                    FillParts(value, json);
                    break;
            }
            return value;
        }

        private static void FillParts(Value value, Json json)
        {
            if (value.Kind != ValueKind.Struct)
            {
                value.Count = (value.Kind == ValueKind.Map ? json["$map"] : json).Items.Count;
            }

            for (int i = 0; i < value.Count; i++)
            {
                Fill(
                    value[i],
                    value.Kind == ValueKind.Map
                        ? json["$map"].Items[i]
                        : json.Content is List<Json> items ? items[i] : json[value[i].Name]);
            }
        }

        private static Dictionary<string, object> Tagged(string tag, object content) => new() { [tag] = content };
    }
}
