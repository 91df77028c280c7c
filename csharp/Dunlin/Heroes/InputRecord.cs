using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>One input, in the server's encoding, with what was on the screen when it was made.</summary>
    internal sealed class InputRecord
    {
        public BitWriter Value { get; } = new();

        public Moment Moment { get; set; }

        public TimeSpan MadeAt { get; set; }

        public bool HasValue(BitWriter other) => Value.Written.SequenceEqual(other.Written);
    }

    /// <summary>What a frame showed, by which the server rewinds. All but the tick are in milliseconds.</summary>
    internal struct Moment
    {
        public long Shown;
        public long HeardTick;
        public long Late;
        public long Lag;

        public static long Milliseconds(double seconds) =>
            (long)Math.Round(Math.Clamp(seconds, 0, 1L << 32) * 1000, MidpointRounding.AwayFromZero);
    }

    internal static class InputPacket
    {
        public const int MostInputs = 64;
        public const int MostValueBytes = 64;
        private const int MostDelayMs = 1000;

        /// <summary>Writes the inputs from a place to the end of a list, of which the last has a number.</summary>
        public static BitWriter Write(BitWriter packet, List<InputRecord> inputs, int from, long last)
        {
            Moment latest = from < inputs.Count ? inputs[inputs.Count - 1].Moment : default;
            packet.Clear()
                .Byte('I')
                .UVarint((ulong)last)
                .UVarint((ulong)Math.Min(latest.Late, MostDelayMs))
                .UVarint((ulong)Math.Min(latest.Lag, MostDelayMs));
            Moment before = default;
            for (int i = from; i < inputs.Count; i++)
            {
                InputRecord input = inputs[i];
                packet.Varint(input.Moment.Shown - before.Shown).Varint(input.Moment.HeardTick - before.HeardTick);
                ReadOnlySpan<byte> value = i > from && input.HasValue(inputs[i - 1].Value) ? default : input.Value.Written;
                packet.UVarint((ulong)value.Length).Bytes(value);
                before = input.Moment;
            }
            return packet;
        }
    }
}
