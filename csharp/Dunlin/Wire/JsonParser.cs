using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Dunlin.Wire
{
    internal sealed class JsonParser
    {
        private const int MostDepth = 64;
        private readonly string text;
        private int at;

        public JsonParser(string text)
        {
            this.text = text;
        }

        public Json Whole()
        {
            Json value = Value(0);
            SkipSpace();
            Expect(at == text.Length);
            return value;
        }

        private Json Value(int depth)
        {
            Fault.Unless(depth <= MostDepth, "the JSON is nested too deeply");
            if (Take("{"))
            {
                return new Json(Members(depth));
            }

            if (Take("["))
            {
                return new Json(Items(depth));
            }

            if (Take("\""))
            {
                return new Json(RestOfText());
            }

            if (Take("true"))
            {
                return new Json(true);
            }

            if (Take("false"))
            {
                return new Json(false);
            }

            return new Json(Take("null") ? null : (object)Number());
        }

        private Dictionary<string, Json> Members(int depth)
        {
            var members = new Dictionary<string, Json>(StringComparer.Ordinal);
            while (!Take("}"))
            {
                Expect((members.Count == 0 || Take(",")) && Take("\""));
                string key = RestOfText();
                Expect(Take(":"));
                members[key] = Value(depth + 1);
            }
            return members;
        }

        private List<Json> Items(int depth)
        {
            var items = new List<Json>();
            while (!Take("]"))
            {
                Expect(items.Count == 0 || Take(","));
                items.Add(Value(depth + 1));
            }
            return items;
        }

        private string RestOfText()
        {
            var result = new StringBuilder();
            for (char next = Next(); next != '"'; next = Next())
            {
                Expect(next >= ' ');
                result.Append(next == '\\' ? Escaped() : next);
            }
            return result.ToString();
        }

        private char Escaped()
        {
            char letter = Next();
            if (letter != 'u')
            {
                int index = "\"\\/bfnrt".IndexOf(letter, StringComparison.Ordinal);
                Expect(index >= 0);
                return "\"\\/\b\f\n\r\t"[index];
            }
            Expect(at + 4 <= text.Length);
            Expect(ushort.TryParse(text.AsSpan(at, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out ushort code));
            at += 4;
            return (char)code;
        }

        private double Number()
        {
            int from = at;
            while (at < text.Length && "+-.0123456789Ee".Contains(text[at], StringComparison.Ordinal))
            {
                at++;
            }

            Expect(double.TryParse(text.AsSpan(from, at - from), NumberStyles.Float, CultureInfo.InvariantCulture, out double number));
            Expect(double.IsFinite(number));
            return number == 0 && text[from] == '-' ? -0.0 : number; // Mono drops the sign of a zero.
        }

        private char Next()
        {
            Expect(at < text.Length);
            return text[at++];
        }

        private bool Take(string token)
        {
            SkipSpace();
            bool found = string.CompareOrdinal(text, at, token, 0, token.Length) == 0;
            at += found ? token.Length : 0;
            return found;
        }

        private void SkipSpace()
        {
            while (at < text.Length && text[at] is ' ' or '\t' or '\r' or '\n')
            {
                at++;
            }
        }

        private void Expect(bool holds)
        {
            if (!holds)
            {
                throw Fault.Malformed($"the JSON is broken at character {at}");
            }
        }
    }
}
