using System;
using System.Linq;

namespace Dunlin
{
    /// <summary>Why a session ended.</summary>
    public enum EndCause
    {
        /// <summary>The client chose to go.</summary>
        Left = 0,

        /// <summary>The game ended the session, or a newer one has taken its place.</summary>
        Kicked = 1,

        /// <summary>The game did not admit the player.</summary>
        Refused = 2,

        /// <summary>The server has no room.</summary>
        Full = 3,

        /// <summary>The versions differ, the schemas conflict, or the game does not take this build.</summary>
        Mismatch = 4,

        /// <summary>One side could not use what the other sent, or that would take too much memory.</summary>
        Malformed = 5,

        /// <summary>The connection was lost for too long.</summary>
        TimedOut = 6,

        /// <summary>The client sent too much, or read too little.</summary>
        Overrun = 7,

        /// <summary>The server is stopping.</summary>
        Shutdown = 8,

        /// <summary>The first connection failed before the player was admitted.</summary>
        Unreachable = 255,
    }

    /// <summary>The end of a session. Its message is one line without control characters, which suits a log.</summary>
    public sealed class SessionEndedException : Exception
    {
        internal SessionEndedException(EndCause cause, string text)
            : base(text.Length == 0 ? cause.ToString() : $"{cause}: {string.Concat(text.Select(c => char.IsControl(c) ? ' ' : c))}")
        {
            Cause = cause;
            Text = text;
        }

        /// <summary>Why it ended.</summary>
        public EndCause Cause { get; }

        /// <summary>The details. They may be the server's own words, so never show them as markup.</summary>
        public string Text { get; }
    }
}
