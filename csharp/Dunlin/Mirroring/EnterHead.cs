using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>What an enter may have in common with the one before it.</summary>
    internal struct EnterHead
    {
        public MotionHead Motion;
        public uint Template;
        public long Handle;
        public bool Differs;

        /// <summary>Whether it takes its template and its flag from the last. If not, the flag follows its motion.</summary>
        public bool IsAlike;
        private bool known;

        /// <summary>Reads the next enter up to its motion's numbers.</summary>
        public void Read(BitReader frame, int bands)
        {
            const int Anew = 0, Following = 1, Alike = 3;
            const string TooLarge = "a handle is too large";
            bool next = frame.Flag();
            int start = next ? Alike : frame.Small(2);
            if (start == Anew)
            {
                Handle = frame.Unsigned(7, Roster.MostHandle, TooLarge);
            }
            else
            {
                Handle += 1 + (next || start == Following ? 0 : frame.Unsigned(6, Roster.MostHandle, TooLarge));
            }

            bool reshaped = start == Following && frame.Flag();
            IsAlike = start == Alike || reshaped;
            Fault.Unless(known || !IsAlike, "the first enter is like no other");
            known = true;
            if (reshaped)
            {
                Motion.Shape = frame.ReadShape();
            }
            else if (!IsAlike)
            {
                Template = (uint)frame.Unsigned(0, ushort.MaxValue, "an entity enters with an unknown template");
                Motion = frame.ReadHead(bands);
            }
        }
    }
}
