using System;

namespace Dunlin.Drawing
{
    /// <summary>What a frame does to the offsets of one style. Most were last touched by the last frame, and so shrink alike.</summary>
    internal readonly struct Shrinking
    {
        public readonly Smoothing Style;

        /// <summary>The share that is left of such an offset, if IsAlike.</summary>
        public readonly double Usual;

        /// <summary>The game's speed, or 1 if that is more.</summary>
        public readonly double Speed;
        public readonly bool IsAlike;
        public readonly bool Skips;

        /// <summary>Whether the style needs nothing but an offset.</summary>
        public readonly bool IsPlain;

        public Shrinking(Smoothing style, in Timeline frame)
        {
            Style = style;
            Usual = new Fade { At = frame.Last }.Advance(style, frame.Now);
            Speed = Math.Max(frame.Clock.Speed, 1);
            IsAlike = style.Mode <= SmoothingMode.Decay;
            Skips = style.Skips(frame);
            IsPlain = !style.Buffers && style.Bank == 0;
        }
    }
}
