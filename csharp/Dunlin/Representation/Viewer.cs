namespace Dunlin
{
    /// <summary>A camera, in Dunlin's space. <see cref="EngineSpaces.FromEngine"/> converts a renderer's.</summary>
    public struct Viewer
    {
        /// <summary>Where it is.</summary>
        public Vec3 Position { get; set; }

        /// <summary>The way that it looks, at any length. If this is zero, it sees all round.</summary>
        public Vec3 Forward { get; set; }

        /// <summary>The way to the top of the picture. Zero means +Z or, looking straight down or up, +Y.</summary>
        public Vec3 Up { get; set; }

        /// <summary>The angle from the bottom of the picture to its top, in radians. Zero means π/2.</summary>
        public double FieldOfView { get; set; }

        /// <summary>
        /// How much of the world lies between the bottom of the picture and its top. Setting this makes the camera orthographic.
        /// </summary>
        public double Height { get; set; }

        /// <summary>The picture's width over its height. Zero means 16/9.</summary>
        public double Aspect { get; set; }
    }
}
