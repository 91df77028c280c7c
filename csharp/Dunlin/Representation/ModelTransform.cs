using System;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Dunlin.Internal
{
    /// <summary>A model's place and axes, in Dunlin's space.</summary>
    internal struct ModelTransform
    {
        private const int CompassPoints = 256;
        private const double CompassStep = 2 * Math.PI / CompassPoints;
        private static readonly Vec2[] Compass = Enumerable.Range(0, CompassPoints)
            .Select(i => new Vec2(Math.Cos(i * CompassStep), Math.Sin(i * CompassStep)))
            .ToArray();

        /// <summary>The number of the stage's frame that it is of.</summary>
        public long Frame;
        private Vec3 position;
        private Axis forward;
        private Axis left;
        private Axis up;

        public static int FloatsIn(EngineSpace space) => space == EngineSpace.Godot ? 12 : 16;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Set(in DrawnPose pose)
        {
            // Turning a point of the compass by what is left of the angle is exact to a float, and far quicker than a sine.
            int point = (int)(pose.Heading * (1 / CompassStep));
            double rest = pose.Heading - point * CompassStep;
            double restSine = rest - rest * rest * rest * (1.0 / 6);
            double restCosine = 1 - rest * rest * 0.5;
            ref readonly Vec2 from = ref Compass[point & (CompassPoints - 1)];
            float cosine = (float)(from.X * restCosine - from.Y * restSine);
            float sine = (float)(from.Y * restCosine + from.X * restSine);
            position = pose.Position;
            forward = new Axis(cosine, sine, 0);
            left = new Axis(-sine, cosine, 0);
            up = new Axis(0, 0, 1);
        }

        public void Set(in DrawnPose pose, in Quat rotation, in Vec3 scale)
        {
            Quat whole = Quat.Yaw(pose.Heading) * rotation;
            position = pose.Position;
            forward = new Axis(whole.Rotate(new Vec3(scale.X, 0)));
            left = new Axis(whole.Rotate(new Vec3(0, scale.Y)));
            up = new Axis(whole.Rotate(new Vec3(0, 0, scale.Z)));
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public readonly void Write(EngineSpace space, in Vec3 origin, float[] buffer, int instance)
        {
            var at = new Axis((float)(position.X - origin.X), (float)(position.Y - origin.Y), (float)(position.Z - origin.Z));
            if (space == EngineSpace.Godot)
            {
                int row = 12 * instance;
                Put(buffer, row, left.X, up.X, forward.X, at.X);
                Put(buffer, row + 4, left.Z, up.Z, forward.Z, at.Z);
                Put(buffer, row + 8, -left.Y, -up.Y, -forward.Y, -at.Y);
                return;
            }
            int column = 16 * instance;
            if (space == EngineSpace.Unity)
            {
                Put(buffer, column, -left.X, -left.Z, -left.Y, 0);
                Put(buffer, column + 4, up.X, up.Z, up.Y, 0);
                Put(buffer, column + 8, forward.X, forward.Z, forward.Y, 0);
                Put(buffer, column + 12, at.X, at.Z, at.Y, 1);
            }
            else
            {
                Put(buffer, column, forward.X, forward.Y, forward.Z, 0);
                Put(buffer, column + 4, left.X, left.Y, left.Z, 0);
                Put(buffer, column + 8, up.X, up.Y, up.Z, 0);
                Put(buffer, column + 12, at.X, at.Y, at.Z, 1);
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static void Put(float[] matrix, int from, float a, float b, float c, float d)
        {
            matrix[from] = a;
            matrix[from + 1] = b;
            matrix[from + 2] = c;
            matrix[from + 3] = d;
        }

        private readonly struct Axis
        {
            public readonly float X;
            public readonly float Y;
            public readonly float Z;

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public Axis(float x, float y, float z)
            {
                X = x;
                Y = y;
                Z = z;
            }

            public Axis(in Vec3 vector)
                : this((float)vector.X, (float)vector.Y, (float)vector.Z)
            {
            }
        }
    }
}
