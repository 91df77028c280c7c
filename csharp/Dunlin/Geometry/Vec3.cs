using System;
using System.Runtime.CompilerServices;

namespace Dunlin
{
    /// <summary>A point or a direction. In Dunlin's space, Z is up.</summary>
    public readonly struct Vec3 : IEquatable<Vec3>
    {
        /// <summary>The first part.</summary>
        public readonly double X;

        /// <summary>The second part.</summary>
        public readonly double Y;

        /// <summary>The third part.</summary>
        public readonly double Z;

        /// <summary>Makes one of its parts.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Vec3(double x, double y, double z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>The scale that changes nothing.</summary>
        public static Vec3 One => new(1, 1, 1);

        /// <summary>The part on the ground.</summary>
        public Vec2 XY => new(X, Y);

        /// <summary>The distance from the origin.</summary>
        public double Length => Math.Sqrt(Dot(this));

        internal bool IsZero => X == 0 && Y == 0 && Z == 0;

        internal bool IsFinite => double.IsFinite(X) && double.IsFinite(Y) && double.IsFinite(Z);

        /// <summary>Adds two.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator +(in Vec3 a, in Vec3 b) => new(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        /// <summary>Subtracts one from another.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator -(in Vec3 a, in Vec3 b) => new(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        /// <summary>Scales one.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static Vec3 operator *(in Vec3 a, double factor) => new(a.X * factor, a.Y * factor, a.Z * factor);

        /// <summary>Says whether all parts are equal.</summary>
        public static bool operator ==(in Vec3 a, in Vec3 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z;

        /// <summary>Says whether any part differs.</summary>
        public static bool operator !=(in Vec3 a, in Vec3 b) => !(a == b);

        /// <summary>Returns the dot product.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public double Dot(in Vec3 other) => X * other.X + Y * other.Y + Z * other.Z;

        /// <summary>Returns the cross product.</summary>
        public Vec3 Cross(in Vec3 other) => new(Y * other.Z - Z * other.Y, Z * other.X - X * other.Z, X * other.Y - Y * other.X);

        /// <summary>Returns it turned anticlockwise about Z, by radians.</summary>
        public Vec3 Turned(double angle)
        {
            if (X == 0 && Y == 0)
            {
                return this;
            }

            double sin = Math.Sin(angle);
            double cos = Math.Cos(angle);
            return new Vec3(X * cos - Y * sin, X * sin + Y * cos, Z);
        }

        /// <inheritdoc/>
        public bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Vec3 other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
