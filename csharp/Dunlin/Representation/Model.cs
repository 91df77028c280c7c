using System;
using System.Collections.Generic;
using System.Linq;

namespace Dunlin
{
    /// <summary>One mesh of a <see cref="Model"/>.</summary>
    public sealed class ModelPart
    {
        /// <summary>
        /// Makes one that is drawn while an entity's significance is at least <paramref name="min"/> and below <paramref name="max"/>.
        /// </summary>
        public ModelPart(string name, double min = 0, double max = double.PositiveInfinity)
        {
            if (!(min >= 0 && min < 3 && min < max))
            {
                throw new ArgumentException("Significance runs from 0 to 3, and a part's min must be below its max.", nameof(min));
            }

            Name = name;
            Min = min;
            Max = max;
        }

        /// <summary>What the renderer knows the mesh by.</summary>
        public string Name { get; }

        /// <summary>The least significance at which it is drawn.</summary>
        public double Min { get; }

        /// <summary>The significance from which it is not.</summary>
        public double Max { get; }
    }

    /// <summary>What to draw for an instance. Make each once, since a stage keeps batches for every one that it is given.</summary>
    public sealed class Model
    {
        /// <summary>The most floats of its own that an instance can carry.</summary>
        public const int MaxFloats = 8;

        /// <summary>Makes one of a single mesh.</summary>
        /// <param name="name">What the renderer knows the mesh by.</param>
        /// <param name="floats">How many of those from <see cref="Stage.FloatsOf"/> an instance carries.</param>
        /// <param name="keepsPrevious">Whether its batches also have the matrices of the last frame, as for motion blur.</param>
        /// <param name="loops">For a skinned model, the seconds that each clip lasts, or 0 for one that does not repeat.</param>
        public Model(string name, int floats = 0, bool keepsPrevious = false, IEnumerable<double>? loops = null)
            : this(new[] { new ModelPart(name) }, floats, keepsPrevious, loops)
        {
        }

        /// <summary>Makes one of several meshes, and otherwise as of one.</summary>
        public Model(IEnumerable<ModelPart> parts, int floats = 0, bool keepsPrevious = false, IEnumerable<double>? loops = null)
        {
            Parts = parts.ToArray();
            Floats = floats is >= 0 and <= MaxFloats
                ? floats
                : throw new ArgumentOutOfRangeException(nameof(floats), "An instance carries from 0 to 8 floats.");
            KeepsPrevious = keepsPrevious;
            Loops = loops?.ToArray();
            if (Parts.Count == 0)
            {
                throw new ArgumentException("A model needs a part.", nameof(parts));
            }

            if (Loops != null && !Loops.All(length => length >= 0 && double.IsFinite(length)))
            {
                throw new ArgumentException("A clip's length must be finite and not negative.", nameof(loops));
            }
        }

        /// <summary>Its meshes.</summary>
        public IReadOnlyList<ModelPart> Parts { get; }

        internal int Floats { get; }

        internal bool KeepsPrevious { get; }

        /// <summary>It is null unless the model is skinned.</summary>
        internal double[]? Loops { get; }
    }
}
