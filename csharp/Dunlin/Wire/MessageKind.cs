using System;

namespace Dunlin.Wire
{
    /// <summary>The low four bits of a message's first byte.</summary>
    internal enum MessageKind
    {
        Welcome = 1,
        Frame,
        Pong,
        Refusal,
        Join,
        Ping,
        Command,
        Camera,
        Hero,
        Held,
        Restart,
        Confirmation,
        Schema,
        Acceptance,
        Rest,
    }

    internal static class Messages
    {
        private const long TicksPerMicrosecond = 10;

        public static BitWriter Begin(this BitWriter writer, MessageKind kind) => writer.Clear().Byte((int)kind);

        public static BitWriter Time(this BitWriter writer, TimeSpan time) => writer.Varint(time.Ticks / TicksPerMicrosecond);

        /// <summary>Reads a time, which must be all that is left.</summary>
        public static TimeSpan ReadTime(this BitReader reader)
        {
            long micros = reader.Varint();
            Fault.Unless(micros is >= -(1L << 52) and <= 1L << 52 && reader.Left == 0, "a time is out of range");
            return new TimeSpan(micros * TicksPerMicrosecond);
        }
    }
}
