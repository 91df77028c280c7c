using System;
using System.Collections;
using System.Globalization;
using System.Linq;

namespace Dunlin.Tests
{
    internal static class Check
    {
        public static void That(bool holds, string what)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"it is not so that {what}");
            }
        }

        /// <summary>Compares numbers, texts, lists and dictionaries, all the way down.</summary>
        public static void Same(object got, object want, string where = "", double tolerance = 0)
        {
            if (Difference(got, want, tolerance, "") is string found)
            {
                throw new InvalidOperationException($"{where}{found}");
            }
        }

        public static T Throws<T>(Action action, string words) where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                That(thrown.Message.Contains(words, StringComparison.Ordinal), $"\"{thrown.Message}\" says \"{words}\"");
                return thrown;
            }
            throw new InvalidOperationException($"nothing is thrown that says \"{words}\"");
        }

        public static string Show(object value) => value switch
        {
            null => "null",
            string text => text,
            IDictionary map => $"{{{string.Join(", ", map.Keys.Cast<object>().Select(key => $"{key}: {Show(map[key])}"))}}}",
            IEnumerable items => $"[{string.Join(", ", items.Cast<object>().Select(Show))}]",
            _ => Convert.ToString(value, CultureInfo.InvariantCulture),
        };

        private static object Spread(object value) => value switch
        {
            Vec2 v => new[] { v.X, v.Y },
            Vec3 v => new[] { v.X, v.Y, v.Z },
            Quat q => new[] { q.X, q.Y, q.Z, q.W },
            byte or int or uint or long or float => Convert.ToDouble(value, CultureInfo.InvariantCulture),
            _ => value,
        };

        private static string Difference(object got, object want, double tolerance, string path)
        {
            got = Spread(got);
            want = Spread(want);
            if (got is IDictionary gotMap && want is IDictionary wantMap)
            {
                return gotMap.Keys.Cast<object>().Union(wantMap.Keys.Cast<object>())
                    .Select(key => Difference(gotMap[key], wantMap[key], tolerance, $"{path}.{key}"))
                    .FirstOrDefault(found => found != null);
            }
            if (got is IList gotList && want is IList wantList && gotList.Count == wantList.Count)
            {
                return Enumerable.Range(0, gotList.Count)
                    .Select(i => Difference(gotList[i], wantList[i], tolerance, $"{path}[{i}]"))
                    .FirstOrDefault(found => found != null);
            }
            bool same = got is double a && want is double b ? Math.Abs(a - b) <= tolerance : Equals(got, want);
            return same ? null : $"{path} is {Show(got)}, not {Show(want)}";
        }
    }
}
