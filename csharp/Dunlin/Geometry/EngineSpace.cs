using System;

namespace Dunlin
{
    /// <summary>The coordinates of a renderer. In all of them the ground looks the same from above: Dunlin's +X stays +X.</summary>
    public enum EngineSpace
    {
        /// <summary>Right-handed, with Z up. A model faces +X. A matrix is 16 floats, column by column.</summary>
        Dunlin,

        /// <summary>
        /// Left-handed, with Y up and Dunlin's +Y as +Z. A model faces +Z. A matrix is 16 floats, column by column, as a Matrix4x4 is.
        /// </summary>
        Unity,

        /// <summary>
        /// Right-handed, with Y up and Dunlin's +Y as −Z. A model faces +Z. A matrix is 12 floats, row by row, as a MultiMesh takes it.
        /// </summary>
        Godot,
    }

    /// <summary>A whole pose in a renderer's space.</summary>
    public struct EnginePose
    {
        /// <summary>The position.</summary>
        public Vec3 Position;

        /// <summary>The rotation, which includes the heading.</summary>
        public Quat Rotation;

        /// <summary>The scale along the model's own axes.</summary>
        public Vec3 Scale;

        /// <summary>The velocity.</summary>
        public Vec3 Velocity;
    }

    /// <summary>Converts between Dunlin's space and a renderer's.</summary>
    public static class EngineSpaces
    {
        // This turns a model that faces +Z to face +X.
        private static readonly Quat FrontToEast = new(0, Math.Sqrt(0.5), 0, Math.Sqrt(0.5));

        /// <summary>Returns a point or a direction of Dunlin's in the renderer's space.</summary>
        public static Vec3 ToEngine(this EngineSpace space, in Vec3 vector) => space switch
        {
            EngineSpace.Unity => new Vec3(vector.X, vector.Z, vector.Y),
            EngineSpace.Godot => new Vec3(vector.X, vector.Z, -vector.Y),
            _ => vector,
        };

        /// <summary>Returns a point or a direction of the renderer's in Dunlin's space, as for a camera or a click.</summary>
        public static Vec3 FromEngine(this EngineSpace space, double x, double y, double z) => space switch
        {
            EngineSpace.Unity => new Vec3(x, z, y),
            EngineSpace.Godot => new Vec3(x, -z, y),
            _ => new Vec3(x, y, z),
        };

        /// <summary>Returns an entity's drawn pose in the renderer's space, relative to an origin that is given in Dunlin's.</summary>
        public static EnginePose PoseOf(this EngineSpace space, Entity entity, in Vec3 origin = default) =>
            space.PoseOf(entity.Drawn, entity.DrawnRotation, entity.DrawnScale, origin);

        internal static EnginePose PoseOf(this EngineSpace space, in DrawnPose drawn, in Quat rotation, in Vec3 scale, in Vec3 origin)
        {
            var pose = new EnginePose
            {
                Position = space.ToEngine(drawn.Position - origin),
                Rotation = Quat.Yaw(drawn.Heading) * rotation,
                Scale = scale,
                Velocity = space.ToEngine(drawn.Velocity),
            };
            if (space != EngineSpace.Dunlin)
            {
                // In a mirror image, a turn goes the other way round its axis.
                Vec3 axis = space.ToEngine(pose.Rotation.Axis) * (space == EngineSpace.Unity ? -1 : 1);
                pose.Rotation = new Quat(axis.X, axis.Y, axis.Z, pose.Rotation.W) * FrontToEast;
                pose.Scale = new Vec3(scale.Y, scale.Z, scale.X);
            }
            return pose;
        }
    }
}
