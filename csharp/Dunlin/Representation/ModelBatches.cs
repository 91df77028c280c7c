using System;
using System.Collections.Generic;
using System.Linq;

namespace Dunlin.Internal
{
    /// <summary>
    /// A model's batches in one stage. They are cut at the ends of its parts' ranges, so that an instance is in just one.
    /// </summary>
    internal sealed class ModelBatches
    {
        private readonly double[] starts;
        private readonly Batch?[] batches;

        public ModelBatches(Model model, int matrixFloats)
        {
            starts = model.Parts.SelectMany(part => new[] { part.Min, part.Max })
                .Append(0)
                .Where(cut => cut < 3)
                .Distinct()
                .OrderBy(cut => cut)
                .ToArray();
            batches = Array.ConvertAll(starts, start =>
            {
                ModelPart[] parts = model.Parts.Where(part => part.Min <= start && start < part.Max).ToArray();
                return parts.Length == 0 ? null : new Batch(model, parts, matrixFloats);
            });
        }

        public IEnumerable<Batch> All => batches.OfType<Batch>();

        public Batch? For(double significance)
        {
            int index = starts.Length - 1;
            while (index > 0 && significance < starts[index])
            {
                index--;
            }

            return batches[index];
        }
    }
}
