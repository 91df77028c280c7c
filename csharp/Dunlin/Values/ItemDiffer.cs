using System;

namespace Dunlin.Values
{
    /// <summary>Finds the changes to items that lead from one value of a component to another.</summary>
    internal sealed class ItemDiffer
    {
        // Beyond so many items added or removed in a row, they are taken for changes in place.
        private const int Lookahead = 16;
        private readonly Action<ItemUpdate> report;

        public ItemDiffer(Action<ItemUpdate> report)
        {
            this.report = report;
        }

        /// <summary>Compares the fields of two structs, of which either may be absent.</summary>
        public void Compare(Form form, Value? before, Value? after, string prefix = "")
        {
            for (int i = 0; i < form.Fields.Length; i++)
            {
                Form field = form.Fields[i];
                if (!field.HoldsCollection)
                {
                    continue;
                }

                if (field.Kind == ValueKind.Struct)
                {
                    Compare(field, before?[i], after?[i], $"{prefix}{field.Name}.");
                }
                else if (field.Kind == ValueKind.Map)
                {
                    CompareMaps(prefix + field.Name, before?[i], after?[i]);
                }
                else
                {
                    CompareLists(prefix + field.Name, before?[i], after?[i]);
                }
            }
        }

        /// <summary>
        /// Returns how many items have to be passed over in a list, from a place to before an end, to get to one like another.
        /// </summary>
        private static int Distance(Value list, int from, int end, Value item)
        {
            for (int i = from + 1; i < Math.Min(end, from + Lookahead); i++)
            {
                if (list[i].SameAs(item))
                {
                    return i - from;
                }
            }
            return int.MaxValue;
        }

        private void CompareMaps(string field, Value? before, Value? after)
        {
            int oldCount = before?.Count ?? 0;
            int newCount = after?.Count ?? 0;
            for (int i = 0, k = 0; i < oldCount || k < newCount;)
            {
                int order = i == oldCount ? 1 : k == newCount ? -1 : Value.CompareKeys(before![i], after![k]);
                if (order < 0)
                {
                    report(new ItemUpdate(field, ItemChange.Removed, 0, before![i][0]));
                }
                else if (order > 0)
                {
                    report(new ItemUpdate(field, ItemChange.Added, 0, after![k][0]));
                }
                else if (!before![i].SameAs(after![k]))
                {
                    report(new ItemUpdate(field, ItemChange.Changed, 0, after[k][0]));
                }

                i += order <= 0 ? 1 : 0;
                k += order >= 0 ? 1 : 0;
            }
        }

        private void CompareLists(string field, Value? before, Value? after)
        {
            int oldEnd = before?.Count ?? 0;
            int newEnd = after?.Count ?? 0;
            while (oldEnd > 0 && newEnd > 0 && before![oldEnd - 1].SameAs(after![newEnd - 1]))
            {
                oldEnd--;
                newEnd--;
            }
            for (int i = 0, k = 0; i < oldEnd || k < newEnd;)
            {
                ItemChange? change = i == oldEnd
                    ? ItemChange.Added
                    : k == newEnd ? ItemChange.Removed : Judge(before!, i, oldEnd, after!, k, newEnd);
                if (change is ItemChange found)
                {
                    report(new ItemUpdate(field, found, k, null));
                }

                i += change != ItemChange.Added ? 1 : 0;
                k += change != ItemChange.Removed ? 1 : 0;
            }
        }

        /// <summary>Says what has happened where two lists have got to, or null if nothing has.</summary>
        private static ItemChange? Judge(Value before, int i, int oldEnd, Value after, int k, int newEnd)
        {
            if (before[i].SameAs(after[k]))
            {
                return null;
            }

            int surplus = oldEnd - i - (newEnd - k);
            bool nextAgree = i + 1 < oldEnd && k + 1 < newEnd && before[i + 1].SameAs(after[k + 1]);
            if (before.Kind == ValueKind.Array || nextAgree)
            {
                return ItemChange.Changed;
            }

            int removed = Distance(before, i, oldEnd, after[k]);
            int added = Distance(after, k, newEnd, before[i]);
            if (removed != added)
            {
                return removed < added ? ItemChange.Removed : ItemChange.Added;
            }

            return surplus switch
            {
                > 0 => ItemChange.Removed,
                < 0 => ItemChange.Added,
                _ => ItemChange.Changed,
            };
        }
    }
}
