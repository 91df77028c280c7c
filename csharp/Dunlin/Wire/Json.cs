using System;
using System.Collections.Generic;
using System.Text;

namespace Dunlin.Wire
{
    /// <summary>A JSON value. .NET Standard 2.1 has no reader of its own.</summary>
    internal sealed class Json
    {
        private readonly object? content;

        public Json(object? content)
        {
            this.content = content;
        }

        public IReadOnlyDictionary<string, Json> Members => As<Dictionary<string, Json>>("an object");

        public IReadOnlyList<Json> Items => As<List<Json>>("a list");

        public string Text => As<string>("a text");

        public double Number => As<double>("a number");

        public bool Flag => As<bool>("true or false");

        /// <summary>Null, or a bool, a double, a string, a list or a dictionary.</summary>
        public object? Content => content;

        public Json this[string key] => Find(key) ?? throw Fault.Malformed($"the JSON lacks \"{key}\"");

        public static Json Parse(string text) => new JsonParser(text).Whole();

        public static Json Parse(ArraySegment<byte> bytes)
        {
            Utf8.Check(bytes);
            return Parse(Encoding.UTF8.GetString(bytes));
        }

        public Json? Find(string key) => Members.TryGetValue(key, out Json? found) ? found : null;

        public int Integer(int least, int most)
        {
            double number = Number;
            if (number < least || number > most || number != Math.Floor(number))
            {
                throw Fault.Malformed(
                    FormattableString.Invariant($"the JSON has {number} where a whole number from {least} to {most} belongs"));
            }
            return (int)number;
        }

        private T As<T>(string what) =>
            content is T value ? value : throw Fault.Malformed($"the JSON has something else where {what} belongs");
    }
}
