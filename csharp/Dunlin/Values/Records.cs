using System;
using System.Collections.Generic;

namespace Dunlin
{
    /// <summary>A struct that stands for one of a schema's types. "dunlin gen cs" writes these.</summary>
    public interface IRecord
    {
        /// <summary>The type that it stands for.</summary>
        SchemaType Type { get; }

        /// <summary>Takes its fields from a value of that type.</summary>
        void Read(Value value);

        /// <summary>Puts its fields in a value of that type.</summary>
        void Write(Value value);
    }

    /// <summary>A component, a tag or a shared value.</summary>
    public interface IComponentRecord : IRecord
    {
    }

    /// <summary>A message from a client to the server.</summary>
    public interface ICommandRecord : IRecord
    {
    }

    /// <summary>A message from the server to clients.</summary>
    public interface IEventRecord : IRecord
    {
    }

    /// <summary>What a player's controls say in one tick.</summary>
    public interface IInputRecord : IRecord
    {
    }

    /// <summary>Returns what a value holds, and may use the memory of what was there before.</summary>
    public delegate T ItemReader<T>(Value value, T previous);

    /// <summary>What generated structs call. Reading a collection uses its memory again.</summary>
    public static class Records
    {
        // A collection keeps room for so many more than twice its items, so that memory follows what is held now.
        private const int SpareRoom = 8;

        /// <summary>Returns a struct's fields as text to read, as for a log.</summary>
        public static string Describe<T>(T record) where T : struct, IRecord
        {
            Value value = record.Type.NewValue();
            record.Write(value);
            return value.ToString();
        }

        /// <summary>Fills a list, or a new one, with the items of a list or an array.</summary>
        public static List<T> ReadList<T>(Value value, List<T>? list, ItemReader<T> read)
        {
            int count = value.Count;
            list ??= new List<T>(count);
            if (list.Count > count)
            {
                list.RemoveRange(count, list.Count - count);
            }

            if (list.Capacity > 2 * count + SpareRoom)
            {
                list.Capacity = count;
            }

            for (int i = 0; i < count; i++)
            {
                if (i < list.Count)
                {
                    list[i] = read(value[i], list[i]);
                }
                else
                {
                    list.Add(read(value[i], default!));
                }
            }
            return list;
        }

        /// <summary>Fills a dictionary, or a new one, with the items of a map.</summary>
        public static Dictionary<TKey, T> ReadMap<TKey, T>(
            Value value,
            Dictionary<TKey, T>? map,
            ItemReader<TKey> readKey,
            ItemReader<T> read)
            where TKey : notnull
        {
            if (map == null || map.EnsureCapacity(0) > 4 * value.Count + SpareRoom)
            {
                map = new Dictionary<TKey, T>(value.Count);
            }

            map.Clear();
            for (int i = 0; i < value.Count; i++)
            {
                map[readKey(value[i][0], default!)] = read(value[i][1], default!);
            }

            return map;
        }

        /// <summary>Puts items in a list or an array. Null stands for none, and an array that gets too few has zeros after them.</summary>
        public static void WriteList<T>(Value value, List<T>? list, Action<Value, T> write)
        {
            int count = list?.Count ?? 0;
            value.Clear();
            value.Count = Math.Max(value.Count, count);
            for (int i = 0; i < count; i++)
            {
                write(value[i], list![i]);
            }
        }

        /// <summary>Puts items in a map. Null stands for none.</summary>
        public static void WriteMap<TKey, T>(
            Value value,
            Dictionary<TKey, T>? map,
            Action<Value, TKey> writeKey,
            Action<Value, T> write)
            where TKey : notnull
        {
            value.Clear();
            if (map == null)
            {
                return;
            }

            foreach (KeyValuePair<TKey, T> item in map)
            {
                Value entry = value.Add();
                writeKey(entry[0], item.Key);
                write(entry[1], item.Value);
            }
        }
    }
}
