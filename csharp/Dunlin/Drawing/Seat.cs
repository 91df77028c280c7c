using Dunlin.Internal;

namespace Dunlin.Drawing
{
    /// <summary>
    /// A pose that others can be relative to. Its rotation is applied before its heading, and is four zeros if it is upright.
    /// </summary>
    internal struct Seat
    {
        public Vec3 Position;
        public double Heading;
        public Quat Rotation;

        public static Seat DrawnOf(Held held) =>
            new()
            {
                Position = held.Drawn.Position,
                Heading = held.Drawn.Heading,
                Rotation = held.DrawsRotation ? held.DrawnRotation : default,
            };

        public readonly Vec3 Turn(in Vec3 direction) => (Rotation.IsZero ? direction : Rotation.Rotate(direction)).Turned(Heading);

        /// <summary>Returns the pose in the world of one that is relative to this.</summary>
        public readonly Seat ToWorld(in Seat inner)
        {
            var outer = new Seat
            {
                Position = Position + Turn(inner.Position),
                Heading = Angle.Wrap(Heading + inner.Heading),
                Rotation = inner.Rotation,
            };
            if (!Rotation.IsZero)
            {
                // A ship's pitch is a roll to one who faces abeam.
                Vec3 axis = Rotation.Axis.Turned(-inner.Heading);
                outer.Rotation = new Quat(axis.X, axis.Y, axis.Z, Rotation.W) * inner.Rotation.Normalized;
            }
            return outer;
        }
    }
}
