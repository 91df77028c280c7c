using System;
using System.Collections.Generic;
using Dunlin.Internal;
using Dunlin.Values;

namespace Dunlin
{
    /// <summary>
    /// One number of a component, for all entities. It is zero for those that lack the component. A flag is 0 or 1, and an enum its place.
    /// </summary>
    public sealed class FieldColumn : IComponentColumn
    {
        private readonly List<int> path = new();
        private readonly Column<double> shown;
        private readonly double seconds;
        private readonly bool angle;

        // This is null unless the column eases. It has NaN for an entity that lacks the component.
        private readonly Column<double>? goals;

        internal FieldColumn(World world, SchemaType type, string path, double seconds, bool angle)
        {
            Form form = type.Form;
            foreach (string name in path.Split('.'))
            {
                int index = form.FieldIndex(name);
                form = index >= 0 ? form.Fields[index] : throw new ArgumentException($"{type.Name} has no field {path}.", nameof(path));
                this.path.Add(index);
            }
            if (form.Code == null)
            {
                throw new ArgumentException($"{type.Name}.{path} is of the kind {form.Kind}, and not a number.", nameof(path));
            }

            this.seconds = seconds;
            this.angle = angle;
            shown = new Column<double>(world.Rows, 0, 8);
            if (seconds > 0)
            {
                goals = new Column<double>(world.Rows, double.NaN, 8);
                world.EasedColumns.Add(this);
            }
        }

        /// <summary>The numbers by row.</summary>
        public ReadOnlySpan<double> Values => shown.Values;

        /// <summary>The number of an entity that exists.</summary>
        public double this[Entity entity] => shown[entity];

        void IComponentColumn.Store(int row, Value? value)
        {
            foreach (int index in path)
            {
                value = value?[index];
            }

            if (goals == null || value == null || double.IsNaN(goals.Items[row]))
            {
                shown.Items[row] = value?.AsDouble() ?? 0;
            }

            if (goals != null)
            {
                goals.Items[row] = value?.AsDouble() ?? double.NaN;
            }
        }

        internal void Ease(double elapsed)
        {
            double left = Math.Exp(-elapsed / seconds);
            Span<double> values = shown.Values;
            double[] ends = goals!.Items;
            for (int row = 0; row < values.Length; row++)
            {
                double gap = values[row] - ends[row];
                if (gap == 0 || double.IsNaN(gap))
                {
                    continue;
                }

                gap = (angle ? Angle.Wrap(gap) : gap) * left;
                values[row] = Math.Abs(gap) > 1e-9 && double.IsFinite(gap) ? ends[row] + gap : ends[row];
            }
        }
    }
}
