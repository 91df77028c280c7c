namespace Dunlin.Internal
{
    /// <summary>A stretch of steady turning about one axis.</summary>
    internal struct Spin
    {
        public double Start;
        public Quat Rotation;
        public Vec3 Velocity;

        public readonly Quat RotationAt(double time) => Velocity.IsZero ? Rotation : Quat.About(Velocity * (time - Start)) * Rotation;

        public readonly bool SameAs(in Spin other) => Start == other.Start && Rotation == other.Rotation && Velocity == other.Velocity;
    }
}
