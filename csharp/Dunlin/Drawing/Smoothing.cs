using System;

namespace Dunlin.Drawing
{
    /// <summary>A style that has been checked. Entities share one.</summary>
    internal sealed class Smoothing
    {
        private Smoothing? led;
        private Shrinking shrinking;
        private long shrinkingFrame;

        public Smoothing(SmoothingStyle style)
        {
            if (style.Mode is < SmoothingMode.None or > SmoothingMode.Buffer)
            {
                throw new ArgumentException($"There is no mode {style.Mode}.", nameof(style));
            }

            Mode = style.Mode;
            Time = Checked(style.Time, nameof(style.Time));
            MaxFrame = Checked(style.MaxFrame, nameof(style.MaxFrame));
            MaxJump = Checked(style.MaxJump, nameof(style.MaxJump));
            Bank = Checked(style.Bank, nameof(style.Bank));
            Linger = Checked(style.Linger, nameof(style.Linger));
            IsGentle = style.Gentle && Mode == SmoothingMode.Decay;
        }

        public SmoothingMode Mode { get; }

        public double Time { get; }

        public double MaxFrame { get; }

        public double MaxJump { get; }

        public double Bank { get; }

        public double Linger { get; }

        public bool IsGentle { get; }

        public bool Buffers => Mode == SmoothingMode.Buffer;

        /// <summary>The style for a predicted entity, which is drawn in the present and is never gentle.</summary>
        public Smoothing Led => led ??= new Smoothing(new SmoothingStyle
        {
            Mode = Buffers ? SmoothingMode.Decay : Mode,
            Time = Time,
            MaxFrame = MaxFrame,
            MaxJump = MaxJump,
            Bank = Bank,
            Linger = Linger
        });

        public Shrinking ShrinkingIn(in Timeline frame, long frameNumber)
        {
            if (shrinkingFrame != frameNumber)
            {
                shrinkingFrame = frameNumber;
                shrinking = new Shrinking(this, frame);
            }
            return shrinking;
        }

        public bool Skips(in Timeline frame) => MaxFrame > 0 && frame.Now - frame.Last > MaxFrame;

        public bool Snaps(in Vec3 jump) => MaxJump > 0 && jump.Length > MaxJump;

        private static double Checked(double value, string name) => value >= 0 && double.IsFinite(value)
            ? value
            : throw new ArgumentException(
                FormattableString.Invariant($"A style's {name} is {value}, but must be finite and not negative."));
    }
}
