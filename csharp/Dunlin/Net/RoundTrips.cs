using System;

namespace Dunlin.Net
{
    /// <summary>Says how long an acknowledgement may take.</summary>
    internal sealed class RoundTrips
    {
        private const double First = 0.4;
        private const double Least = 0.12;
        private const double Most = 2;
        private const double Margin = 0.02;
        private double? mean;
        private double deviation;
        private double doubled;

        public TimeSpan Mean => Span(mean ?? 0);

        public TimeSpan Timeout => Span(Seconds);

        /// <summary>The timeout for a segment's first repeat. It grows while answers cannot be told apart.</summary>
        public TimeSpan Patience => Span(Math.Max(Seconds, doubled));

        private double Seconds => mean is double known ? Math.Max(Least, known + 3 * deviation + Margin) : First;

        public void Measure(TimeSpan trip)
        {
            double seconds = Math.Max(0, trip.TotalSeconds);
            deviation = mean is double known ? deviation + (Math.Abs(seconds - known) - deviation) / 4 : seconds / 2;
            mean = mean + (seconds - mean) / 8 ?? seconds;
            doubled = 0;
        }

        public void NoteAmbiguous() => doubled = Math.Min(2 * Math.Max(Seconds, doubled), Most);

        private static TimeSpan Span(double seconds) => new((long)(seconds * TimeSpan.TicksPerSecond));
    }
}
