using System.Text;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>Writes frames by hand, as docs/reference/wire-frames.md gives them, for the welcome of a Script.</summary>
    internal static class Draft
    {
        /// <summary>Starts the last frame of a tick.</summary>
        public static BitWriter Frame(long tick) => new BitWriter().Byte(0x72).Unsigned((ulong)tick, 16);

        /// <summary>Starts a run of the order 0.</summary>
        public static BitWriter Run(this BitWriter frame, Run run, int records = 1) =>
            frame.Bits((ulong)run << 1, 5).Unsigned((ulong)records - 1, 1).Unsigned(0, 2);

        public static BitWriter Gap(this BitWriter frame, int gap) =>
            gap < 9 ? frame.Bits(1UL << gap, gap + 1) : frame.Bits(0, 9).Unsigned((ulong)gap - 9, 8);

        /// <summary>Defines a template without defaults.</summary>
        public static BitWriter Template(this BitWriter frame, string name = "bird", int index = 0) =>
            frame.Run(Wire.Run.Templates).Gap(index).Blob(Encoding.UTF8.GetBytes(name)).Flag(true).Flag(false);

        /// <summary>Writes a template up to the value of its first default, which is for the first of three or four parts.</summary>
        public static BitWriter TemplateWithDefault(this BitWriter frame) =>
            frame.Run(Wire.Run.Templates).Gap(0).Blob(default).Flag(true).Flag(true).Bits(0, 2).Unsigned(0, 0);

        /// <summary>Has an entity enter at rest, with its id as its handle.</summary>
        public static BitWriter Enter(this BitWriter frame, int id, double x = 0, double y = 0, int template = 0)
        {
            frame.Run(Wire.Run.Enters).Gap(id).Bits(0, 3).Unsigned((ulong)id, 7).Unsigned((ulong)template, 0);
            return frame.Bits(0, 2).Bits(0b011, 3).Signed((long)(x * 100), 0).Signed((long)(y * 100), 0).Flag(false);
        }

        public static BitWriter Leave(this BitWriter frame, int handle, RemoveReason reason = RemoveReason.Destroyed) =>
            frame.Run(Wire.Run.Leaves).Gap(handle).Bits((ulong)reason, 2);

        /// <summary>Teleports an entity to rest at a place.</summary>
        public static BitWriter Teleport(this BitWriter frame, int handle, double x, double y = 0) =>
            frame.Run(Wire.Run.Legs).Gap(handle).Flag(true).Bits(0, 2).Bits(0b011, 3).Signed((long)(x * 100), 0).Signed((long)(y * 100), 0);

        /// <summary>Writes an entry up to the end of its op, for a schema of three or four parts.</summary>
        public static BitWriter Entry(this BitWriter frame, int handle, int part = 0, int op = 0) =>
            frame.Run(Wire.Run.Entries).Gap(handle).Bits((ulong)part, 2).Unsigned((ulong)op, 0);
    }
}
