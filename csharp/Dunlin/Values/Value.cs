using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using Dunlin.Values;

namespace Dunlin
{
    /// <summary>
    /// A component, a command, an event or an input, or a field or an item of one, for code that has no generated structs.
    /// Reading or setting it as another kind than its own throws an <see cref="InvalidOperationException"/>.
    /// </summary>
    public sealed partial class Value
    {
        /// <summary>About how much memory one takes, with its place in its parent.</summary>
        internal const int Size = 120;

        private Value[] parts = Array.Empty<Value>();
        private byte[] bytes = Array.Empty<byte>();

        // This counts the parts, or else the bytes.
        private int count;

        internal Value(Form form)
        {
            Form = form;
            if (form.Kind == ValueKind.Struct)
            {
                parts = Array.ConvertAll(form.Fields, field => new Value(field));
                count = parts.Length;
            }
            else if (form.Kind == ValueKind.Array)
            {
                Count = form.Length;
            }
        }

        /// <summary>What it holds.</summary>
        public ValueKind Kind => Form.Kind;

        /// <summary>The name of the field or the type, or "" for an item.</summary>
        public string Name => Form.Name;

        /// <summary>The type, if this is a whole value of one and not a part.</summary>
        public SchemaType? Type { get; internal set; }

        /// <summary>The number of fields or items. Setting it cuts a collection short, or adds items that are zero.</summary>
        public int Count
        {
            get => Kind >= ValueKind.List ? count : 0;
            set
            {
                Form item = Form.Item ?? throw IsNot("a collection");
                if (value < 0)
                {
                    throw new ArgumentOutOfRangeException(nameof(value), "A count cannot be negative.");
                }

                if (value > parts.Length)
                {
                    Array.Resize(ref parts, Math.Max(value, 2 * parts.Length));
                }

                for (; count < value; count++)
                {
                    if (parts[count] == null)
                    {
                        parts[count] = new Value(item);
                        Made++;
                    }
                    else
                    {
                        parts[count].Clear();
                    }
                }
                count = value;
            }
        }

        internal Form Form { get; }

        /// <summary>How many items it has memory for.</summary>
        internal int Made { get; private set; }

        /// <summary>A number or a flag. For bytes it is 0 if they are null.</summary>
        internal Number Number { get; set; }

        internal Quat Rotation { get; set; }

        internal ArraySegment<byte> Blob => new(bytes, 0, count);

        internal int BlobCapacity => bytes.Length;

        /// <summary>Returns a field or an item by its place.</summary>
        public Value this[int index] => (uint)index < (uint)Count
            ? parts[index]
            : throw new ArgumentOutOfRangeException(nameof(index), $"{Label} has {Count} parts, and none is number {index}.");

        /// <summary>Returns a field by its name.</summary>
        public Value this[string field] => Find(field) ?? throw new KeyNotFoundException($"{Label} has no field {field}.");

        private string Label => Name.Length > 0 ? Name : "This item";

        /// <summary>Returns a field by its name, or null if there is none.</summary>
        public Value? Find(string field)
        {
            int index = Form.FieldIndex(field);
            return index < 0 ? null : parts[index];
        }

        /// <summary>Adds an item that is zero to a collection, and returns it.</summary>
        public Value Add()
        {
            Count++;
            return parts[count - 1];
        }

        /// <summary>Makes it zero or empty, and keeps its memory.</summary>
        public void Clear()
        {
            Number = default;
            Rotation = default;
            if (Kind == ValueKind.Struct)
            {
                foreach (Value field in parts)
                {
                    field.Clear();
                }

                return;
            }
            count = 0;
            if (Kind == ValueKind.Array)
            {
                Count = Form.Length;
            }
        }

        /// <summary>Returns its fields or items, for a foreach.</summary>
        public ArraySegment<Value>.Enumerator GetEnumerator() => new ArraySegment<Value>(parts, 0, Count).GetEnumerator();

        /// <summary>Returns it as text to read, as for a log.</summary>
        public override string ToString() => Kind switch
        {
            ValueKind.Flag => AsBool() ? "true" : "false",
            ValueKind.Enum => AsText(),
            ValueKind.Text =>
                $"\"{string.Concat(AsText().Select(c => char.IsControl(c) || c is '"' or '\\' ? $"\\u{(int)c:x4}" : c.ToString()))}\"",
            ValueKind.Rotation => Rotation.ToString(),
            ValueKind.Bytes => BitConverter.ToString(bytes, 0, count),
            ValueKind.Struct => $"{{{string.Join(", ", parts.Select(field => $"{field.Name}: {field}"))}}}",
            >= ValueKind.List => $"[{string.Join(", ", parts.Take(count))}]",
            _ => Number.ToString(),
        };

        /// <summary>Makes room for a text or bytes of a size, and returns it.</summary>
        internal Span<byte> ResizeBlob(int size)
        {
            if (size > bytes.Length)
            {
                bytes = new byte[Math.Max(size, 2 * bytes.Length)];
            }

            count = size;
            return bytes.AsSpan(0, size);
        }

        /// <summary>Sets a text from a schema, which must not throw whatever is in it.</summary>
        internal void SetServedText(string text) => Encoding.UTF8.GetBytes(text, ResizeBlob(Encoding.UTF8.GetByteCount(text)));

        /// <summary>Gives it what its form says for a field that the sender lacks.</summary>
        internal void SetDefault()
        {
            Clear();
            if (Form.Default is not string text)
            {
                foreach (Value part in this)
                {
                    part.SetDefault();
                }
            }
            else if (Kind == ValueKind.Text)
            {
                SetServedText(text);
            }
            else if (Kind == ValueKind.Enum)
            {
                Number = Number.Of(Form.IndexByName.GetValueOrDefault(text));
            }
            else if (Form.Code != null)
            {
                bool clamped = false;
                Number = Form.Code.Hold(ParseDefault(text), ref clamped);
            }
        }

        /// <summary>Puts a map's items in the order of their keys. Of two with one key, the later stays.</summary>
        internal void SortByKey()
        {
            int ordered = 1;
            while (ordered < count && CompareKeys(parts[ordered - 1], parts[ordered]) < 0)
            {
                ordered++;
            }

            if (ordered >= count)
            {
                return;
            }

            Value[] sorted = parts.Take(count).OrderBy(entry => entry, Comparer<Value>.Create(CompareKeys)).ToArray();
            int spare = count;
            count = 0;
            for (int i = 0; i < sorted.Length; i++)
            {
                bool outdone = i + 1 < sorted.Length && CompareKeys(sorted[i], sorted[i + 1]) == 0;
                parts[outdone ? --spare : count++] = sorted[i];
            }
        }

        internal static int CompareKeys(Value entry, Value other)
        {
            Value a = entry.parts[0];
            Value b = other.parts[0];
            return a.Kind == ValueKind.Text ? a.Blob.AsSpan().SequenceCompareTo(b.Blob.AsSpan()) : a.Whole.CompareTo(b.Whole);
        }

        /// <summary>Compares two of one form, as they were decoded.</summary>
        internal bool SameAs(Value other)
        {
            if (count != other.count || Number.Low != other.Number.Low || Rotation != other.Rotation)
            {
                return false;
            }

            if (Kind < ValueKind.List)
            {
                return Blob.AsSpan().SequenceEqual(other.Blob.AsSpan());
            }

            for (int i = 0; i < count; i++)
            {
                if (!parts[i].SameAs(other.parts[i]))
                {
                    return false;
                }
            }
            return true;
        }

        private static Number ParseDefault(string text)
        {
            if (Number.TryParseInteger(text) is Number whole)
            {
                return whole;
            }

            return double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double real)
                ? Number.Of(real)
                : Number.Of(text == "true" ? 1 : 0);
        }

        private InvalidOperationException IsNot(string what) => new($"{Label} is of the kind {Kind}, and not {what}.");
    }
}
