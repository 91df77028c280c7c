namespace Dunlin
{
    /// <summary>How the drawn pose catches up with the true one.</summary>
    public enum SmoothingMode
    {
        /// <summary>It is the true pose.</summary>
        None,

        /// <summary>The difference shrinks exponentially, to 1/e in the style's time.</summary>
        Decay,

        /// <summary>The difference closes at a steady rate, in the style's time after each update.</summary>
        Blend,

        /// <summary>The past is drawn, late enough to have blended into each update by the time that it happened.</summary>
        Buffer,
    }

    /// <summary>How an entity is smoothed. Start from one of the named styles, since the default smooths nothing.</summary>
    public struct SmoothingStyle
    {
        /// <summary>The usual style: legs are followed to the present, and corrections decay.</summary>
        public static SmoothingStyle Extrapolated => new() { Mode = SmoothingMode.Decay, Time = 0.16, MaxFrame = 1, Gentle = true };

        /// <summary>For entities that are sent as plain positions, a short distance apart.</summary>
        public static SmoothingStyle Offset => new() { Mode = SmoothingMode.Decay, Time = 0.2, MaxFrame = 1 };

        /// <summary>For entities that are sent as plain positions, on every change.</summary>
        public static SmoothingStyle Blended => new() { Mode = SmoothingMode.Blend, Time = 0.1, MaxFrame = 1 };

        /// <summary>This shows the past, and so guesses only when an update is later than its delay.</summary>
        public static SmoothingStyle Buffered => new() { Mode = SmoothingMode.Buffer, Time = 0.1, MaxFrame = 1 };

        /// <summary>This draws the true pose.</summary>
        public static SmoothingStyle None => default;

        /// <summary>How it catches up.</summary>
        public SmoothingMode Mode { get; set; }

        /// <summary>The mode's time, in seconds. Zero snaps.</summary>
        public double Time { get; set; }

        /// <summary>A frame of more seconds than this snaps. Zero means no limit.</summary>
        public double MaxFrame { get; set; }

        /// <summary>A longer correction than this snaps. Zero means no limit.</summary>
        public double MaxJump { get; set; }

        /// <summary>The roll into turns, in radians for each unit/s² of sideways acceleration, up to 60°.</summary>
        public double Bank { get; set; }

        /// <summary>For how many seconds a destroyed entity stays where it was, as for a death animation.</summary>
        public double Linger { get; set; }

        /// <summary>Whether a decay of the position starts slowly and ends sooner, so that a correction puts no kink in the path.</summary>
        public bool Gentle { get; set; }
    }
}
