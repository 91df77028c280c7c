using System;
using System.Text;

namespace Dunlin.Wire
{
    internal static class Utf8
    {
        /// <summary>This throws where the usual encoding would put in a replacement character.</summary>
        public static readonly UTF8Encoding Strict = new(false, true);

        public static void Check(ArraySegment<byte> bytes)
        {
            try
            {
                _ = Strict.GetCharCount(bytes.Array!, bytes.Offset, bytes.Count);
            }
            catch (DecoderFallbackException)
            {
                throw Fault.Malformed("a text is not UTF-8");
            }
        }

        /// <summary>Reads the text of a bye or a refusal, which may be anything.</summary>
        public static string Reason(ReadOnlySpan<byte> bytes) => Encoding.UTF8.GetString(Cut(bytes, 1000));

        /// <summary>Returns as many whole characters as fit a size.</summary>
        public static ReadOnlySpan<byte> Cut(ReadOnlySpan<byte> text, int most)
        {
            if (text.Length <= most)
            {
                return text;
            }

            while (most > 0 && (text[most] & 0xc0) == 0x80)
            {
                most--;
            }

            return text.Slice(0, most);
        }
    }
}
