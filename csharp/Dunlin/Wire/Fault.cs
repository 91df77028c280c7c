using System.Diagnostics.CodeAnalysis;

namespace Dunlin.Wire
{
    /// <summary>Ends the session over what a server has sent. Client.Update catches these.</summary>
    internal static class Fault
    {
        public static SessionEndedException Malformed(string text) => new(EndCause.Malformed, text);

        public static void Unless([DoesNotReturnIf(false)] bool holds, string text)
        {
            if (!holds)
            {
                throw Malformed(text);
            }
        }
    }
}
