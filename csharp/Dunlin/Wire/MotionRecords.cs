namespace Dunlin.Wire
{
    /// <summary>Which fields a correction, a whole leg or a plan has.</summary>
    internal struct Shape
    {
        public Pace Pace;
        public bool HasHeight;
        public bool Turns;
        public bool Arcs;
    }

    /// <summary>A correction, or what a plan has in common with one. Its velocity and shift count steps of the entity's band.</summary>
    internal struct Change
    {
        public Triple Velocity;
        public Triple Shift;
        public Vec3 Arc;
        public Shape Shape;
        public ushort Heading;
        public short Turn;
        public bool IsNudge;
        public byte Direction;
        public byte Steps;
    }

    internal struct Plan
    {
        public long Tick;
        public Change Change;
        public int SpeedChange;
        public int Accel;
        public bool IsDriven;
    }

    /// <summary>A whole motion up to the end of its shape.</summary>
    internal struct MotionHead
    {
        public bool IsPlaced;
        public bool Faces;
        public bool IsDriven;
        public bool IsPlanned;
        public bool Rides;
        public bool IsSpun;
        public int Band;
        public Shape Shape;
    }

    /// <summary>The point that whole motions are relative to.</summary>
    internal struct Origin
    {
        public Triple At;
        public int Reach;
    }
}
