using System;

namespace Dunlin
{
    /// <summary>A point or a direction on the ground.</summary>
    public readonly struct Vec2 : IEquatable<Vec2>
    {
        /// <summary>The part towards the east.</summary>
        public readonly double X;

        /// <summary>The part towards the north.</summary>
        public readonly double Y;

        /// <summary>Makes one of its parts.</summary>
        public Vec2(double x, double y)
        {
            X = x;
            Y = y;
        }

        /// <summary>The distance from the origin.</summary>
        public double Length => Math.Sqrt(X * X + Y * Y);

        /// <summary>Adds two.</summary>
        public static Vec2 operator +(Vec2 a, Vec2 b) => new(a.X + b.X, a.Y + b.Y);

        /// <summary>Subtracts one from another.</summary>
        public static Vec2 operator -(Vec2 a, Vec2 b) => new(a.X - b.X, a.Y - b.Y);

        /// <summary>Scales one.</summary>
        public static Vec2 operator *(Vec2 a, double factor) => new(a.X * factor, a.Y * factor);

        /// <summary>Says whether all parts are equal.</summary>
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;

        /// <summary>Says whether any part differs.</summary>
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        /// <inheritdoc/>
        public bool Equals(Vec2 other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Vec2 other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }
}
