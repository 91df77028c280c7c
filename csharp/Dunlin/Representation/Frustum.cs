using System;
using System.Runtime.CompilerServices;

namespace Dunlin.Internal
{
    /// <summary>A viewer that is ready for tests. It has no far side, since the bands are that.</summary>
    internal readonly struct Frustum
    {
        public readonly Vec3 Position;
        private readonly Vec3 forward;
        private readonly Sides across;
        private readonly Sides upward;

        public Frustum(in Viewer viewer)
        {
            bool finite = viewer.Position.IsFinite &&
                double.IsFinite(viewer.Forward.Length + viewer.Up.Length + viewer.Height + viewer.Aspect);
            if (!(finite && viewer.FieldOfView is >= 0 and < Math.PI && viewer.Height >= 0 && viewer.Aspect >= 0) ||
                (viewer.Height > 0 && viewer.FieldOfView > 0))
            {
                throw new ArgumentException(
                    "A viewer's numbers must be finite and its sizes not negative. It has a Height, or a FieldOfView in radians below π.");
            }
            this = default;
            Position = viewer.Position;
            if (viewer.Forward.Length == 0)
            {
                return;
            }

            forward = viewer.Forward * (1 / viewer.Forward.Length);
            Vec3 right = forward.Cross(!viewer.Up.IsZero ? viewer.Up : forward.XY == default ? new Vec3(0, 1) : new Vec3(0, 0, 1));
            right = right.Length > 0
                ? right * (1 / right.Length)
                : throw new ArgumentException("A viewer's Up must not lie along its Forward.");
            double slope = viewer.Height > 0 ? 0 : Math.Tan((viewer.FieldOfView > 0 ? viewer.FieldOfView : Math.PI / 2) / 2);
            double aspect = viewer.Aspect > 0 ? viewer.Aspect : 16.0 / 9;
            across = new Sides(right, slope * aspect, viewer.Height / 2 * aspect);
            upward = new Sides(right.Cross(forward), slope, viewer.Height / 2);
        }

        /// <summary>Says whether it touches a sphere at an offset from its position.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Touches(in Vec3 offset, double radius)
        {
            double depth = offset.Dot(forward);
            // A branch on each plane would be mispredicted all through a crowd.
            return across.Beyond(offset, depth) <= radius & upward.Beyond(offset, depth) <= radius & -depth <= radius;
        }

        /// <summary>Two opposite planes. The default holds everything.</summary>
        private readonly struct Sides
        {
            private readonly Vec3 normal;
            private readonly double sine;
            private readonly double halfWidth;

            public Sides(in Vec3 axis, double slope, double halfWidth)
            {
                double cosine = 1 / Math.Sqrt(1 + slope * slope);
                normal = axis * cosine;
                sine = slope * cosine;
                this.halfWidth = halfWidth;
            }

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public double Beyond(in Vec3 offset, double depth) => Math.Abs(offset.Dot(normal)) - depth * sine - halfWidth;
        }
    }
}
