using System;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>The server's word on a hero, but for its state.</summary>
    internal struct HeroMessage
    {
        public long Tick;
        public long Input;

        /// <summary>It is 0 if the player has no hero.</summary>
        public uint Id;
        public uint Parent;
        public int Teleports;
        public int Type;
        public Placement Pose;

        public static bool IsValid(in Placement pose)
        {
            const double Most = 1e18;
            return Math.Abs(pose.Position.X) <= Most && Math.Abs(pose.Position.Y) <= Most && Math.Abs(pose.Position.Z) <= Most &&
                Math.Abs(pose.Heading) <= Most;
        }

        /// <summary>Leaves the reader at the state.</summary>
        public static HeroMessage Read(BitReader reader)
        {
            const string OutOfRange = "a hero's message is out of range";
            const int MostStateBytes = 512, ParentBit = 4;
            var told = new HeroMessage
            {
                Tick = reader.UVarint(1L << 52, OutOfRange),
                Input = reader.UVarint(1L << 52, OutOfRange),
                Id = (uint)reader.UVarint(int.MaxValue, OutOfRange),
            };
            if (told.Id == 0)
            {
                return told;
            }

            told.Teleports = reader.Small(8);
            long mask = reader.UVarint(31, OutOfRange);
            double Part(int bit) => (mask >> bit & 1) != 0 ? reader.Float64() : 0;
            told.Pose = new Placement { Position = new Vec3(Part(0), Part(1), Part(2)), Heading = Part(3) };
            told.Parent = (mask >> ParentBit & 1) != 0 ? (uint)reader.UVarint(int.MaxValue, OutOfRange) : 0;
            told.Type = (int)reader.UVarint(4095, OutOfRange);
            Fault.Unless(IsValid(told.Pose) && reader.Left <= 8 * MostStateBytes, OutOfRange);
            return told;
        }
    }
}
