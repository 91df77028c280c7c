using System.Runtime.InteropServices;

namespace Dunlin.Internal
{
    /// <summary>What a stage keeps with each entity.</summary>
    internal struct Detail
    {
        public Look? Look;

        /// <summary>These go by the level, and have the models that the entity draws in place of its look's.</summary>
        public ModelBatches?[]? Swapped;
        public double Distance;
        public double Significance;

        /// <summary>When it drops to a farther band. That is infinite while it has a right to its own.</summary>
        public double LeaveAt;
        public byte Level;

        /// <summary>Whether its look has been looked up.</summary>
        public bool IsKnown;

        /// <summary>Whether the cast knows of it.</summary>
        public bool IsCast;

        /// <summary>Whether an actor shows it.</summary>
        public bool IsActed;

        public static Detail Unknown => new() { Level = (byte)DetailLevel.Off, LeaveAt = double.PositiveInfinity };
    }

    /// <summary>The floats that an entity gives its instance.</summary>
    [StructLayout(LayoutKind.Sequential, Size = Model.MaxFloats * sizeof(float))]
    internal struct InstanceFloats
    {
        public float First;
    }
}
