using System;

namespace Dunlin
{
    /// <summary>A rotation, as a quaternion of length one. Where one is taken, four zeros mean no rotation.</summary>
    public readonly struct Quat : IEquatable<Quat>
    {
        /// <summary>The first part of the axis.</summary>
        public readonly double X;

        /// <summary>The second part of the axis.</summary>
        public readonly double Y;

        /// <summary>The third part of the axis.</summary>
        public readonly double Z;

        /// <summary>The cosine of half the angle.</summary>
        public readonly double W;

        /// <summary>Makes one of its parts.</summary>
        public Quat(double x, double y, double z, double w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <summary>No rotation.</summary>
        public static Quat Identity => new(0, 0, 0, 1);

        /// <summary>The rotation that undoes this one.</summary>
        public Quat Inverse => new(-X, -Y, -Z, W);

        /// <summary>This one at length one, or no rotation if it has no length.</summary>
        public Quat Normalized
        {
            get
            {
                double length = Math.Sqrt(X * X + Y * Y + Z * Z + W * W);
                return length > 0 && double.IsFinite(length) ? new Quat(X / length, Y / length, Z / length, W / length) : Identity;
            }
        }

        internal bool IsZero => X == 0 && Y == 0 && Z == 0 && W == 0;

        internal Vec3 Axis => new(X, Y, Z);

        /// <summary>Returns the rotation that applies <paramref name="b"/> and then <paramref name="a"/>.</summary>
        public static Quat operator *(in Quat a, in Quat b)
        {
            Vec3 axis = b.Axis * a.W + a.Axis * b.W + a.Axis.Cross(b.Axis);
            return new Quat(axis.X, axis.Y, axis.Z, a.W * b.W - a.Axis.Dot(b.Axis));
        }

        /// <summary>Says whether all parts are equal.</summary>
        public static bool operator ==(in Quat a, in Quat b) => a.Axis == b.Axis && a.W == b.W;

        /// <summary>Says whether any part differs.</summary>
        public static bool operator !=(in Quat a, in Quat b) => !(a == b);

        /// <summary>Returns the rotation about a vector, by its length in radians.</summary>
        public static Quat About(in Vec3 turn)
        {
            double angle = turn.Length;
            Vec3 axis = angle > 0 ? turn * (Math.Sin(angle / 2) / angle) : default;
            return new Quat(axis.X, axis.Y, axis.Z, Math.Cos(angle / 2));
        }

        /// <summary>Returns the rotation that turns +X to a heading.</summary>
        public static Quat Yaw(double heading) => new(0, 0, Math.Sin(heading / 2), Math.Cos(heading / 2));

        /// <summary>Returns a vector turned by this rotation.</summary>
        public Vec3 Rotate(in Vec3 vector)
        {
            Vec3 across = Axis.Cross(vector) * 2;
            return vector + across * W + Axis.Cross(across);
        }

        /// <inheritdoc/>
        public bool Equals(Quat other) => Axis.Equals(other.Axis) && W.Equals(other.W);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Quat other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y, Z, W);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");

        /// <summary>Returns a share of the rotation, the short way round, or four zeros if that is too small to see.</summary>
        internal Quat Shrunk(double share)
        {
            double sine = Axis.Length;
            double angle = 2 * Math.Atan2(sine, Math.Abs(W)) * share;
            return angle > 1e-6 ? About(Axis * ((W < 0 ? -angle : angle) / sine)) : default;
        }
    }
}
