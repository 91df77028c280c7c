namespace Dunlin
{
    /// <summary>Where an entity is, and the way that it faces.</summary>
    public struct Placement
    {
        /// <summary>The position, with Z up.</summary>
        public Vec3 Position;

        /// <summary>Radians, anticlockwise from +X.</summary>
        public double Heading;
    }

    /// <summary>Where to draw an entity.</summary>
    public struct DrawnPose
    {
        /// <summary>The position, with Z up.</summary>
        public Vec3 Position;

        /// <summary>Radians, anticlockwise from +X.</summary>
        public double Heading;

        /// <summary>The velocity of the drawn position, as for a walk cycle.</summary>
        public Vec3 Velocity;

        /// <inheritdoc/>
        public override readonly string ToString() =>
            System.FormattableString.Invariant($"at {Position}, heading {Heading}, moving by {Velocity}");
    }
}
