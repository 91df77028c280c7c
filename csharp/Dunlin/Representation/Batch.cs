using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Dunlin
{
    /// <summary>
    /// The instances that draw the same meshes in this frame. Its buffers are valid until the next update of the client or the stage.
    /// </summary>
    public sealed class Batch
    {
        /// <summary>A skinned instance has so many floats before its own.</summary>
        internal const int SkinFloats = 3;
        private readonly int matrixFloats;
        private int[] rows = Array.Empty<int>();
        private float[] matrices = Array.Empty<float>();
        private float[] previous = Array.Empty<float>();
        private float[] floats = Array.Empty<float>();

        internal Batch(Model model, ModelPart[] parts, int matrixFloats)
        {
            Model = model;
            Parts = parts;
            Stride = model.Floats + (model.Loops == null ? 0 : SkinFloats);
            this.matrixFloats = matrixFloats;
        }

        /// <summary>
        /// The model that it is for. That has a batch for each range of significance in which its parts are the same, so most have one.
        /// </summary>
        public Model Model { get; }

        /// <summary>The meshes to draw for each instance.</summary>
        public IReadOnlyList<ModelPart> Parts { get; }

        /// <summary>The number of instances.</summary>
        public int Count { get; internal set; }

        /// <summary>How many instances the buffers have room for. It only grows.</summary>
        public int Capacity => rows.Length;

        /// <summary>
        /// The row of each instance in <see cref="Client.Entities"/>, for picking. Their order changes from frame to frame.
        /// </summary>
        public ReadOnlySpan<int> Rows => rows.AsSpan(0, Count);

        /// <summary>A matrix for each instance, relative to the stage's origin, in the layout of its <see cref="EngineSpace"/>.</summary>
        public ReadOnlySpan<float> Matrices => matrices.AsSpan(0, Count * matrixFloats);

        /// <summary>
        /// The whole array that <see cref="Matrices"/> is the start of, for a renderer that takes no span. It has <see cref="Capacity"/>
        /// matrices.
        /// </summary>
        public float[] MatrixBuffer => matrices;

        /// <summary>
        /// The matrices of the last frame, if the model keeps them. An entity that was not shown then has those of this frame.
        /// </summary>
        public ReadOnlySpan<float> PreviousMatrices => previous.AsSpan(0, Model.KeepsPrevious ? Count * matrixFloats : 0);

        /// <summary>The number of <see cref="Floats"/> that each instance has.</summary>
        public int Stride { get; }

        /// <summary>
        /// Numbers for a shader. A skinned instance begins with its clip, its phase in seconds and its speed. Then come its own.
        /// </summary>
        public ReadOnlySpan<float> Floats => floats.AsSpan(0, Count * Stride);

        internal float[] PreviousBuffer => previous;

        /// <summary>Returns the number of a new instance.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal int Add(int row)
        {
            if (Count == rows.Length)
            {
                Grow();
            }

            rows[Count] = row;
            return Count++;
        }

        internal Span<float> FloatsOf(int instance) => floats.AsSpan(instance * Stride, Stride);

        private void Grow()
        {
            int capacity = Count + Count / 2 + 64;
            Array.Resize(ref rows, capacity);
            Array.Resize(ref matrices, capacity * matrixFloats);
            Array.Resize(ref previous, Model.KeepsPrevious ? capacity * matrixFloats : 0);
            Array.Resize(ref floats, capacity * Stride);
        }
    }
}
