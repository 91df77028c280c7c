using System;
using Dunlin.Drawing;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>
    /// Follows the newest tick that has been heard of, in its turn or not: its tempo, and how far beyond it legs can be trusted.
    /// </summary>
    internal sealed class News
    {
        private const double LongestPause = 0.25;
        private const double Grace = 0.75;
        private const int LeastGraceTicks = 4;
        private readonly Welcome welcome;
        private readonly Smoother smoother;
        private readonly Movement movement;
        private Tempo tempo = Tempo.RealTime;

        public News(Welcome welcome, Smoother smoother, Movement movement)
        {
            this.welcome = welcome;
            this.smoother = smoother;
            this.movement = movement;
        }

        /// <summary>It is −1 before the first frame.</summary>
        public long NewestTick { get; private set; } = -1;

        public int Leaps => tempo.Leaps;

        public void Note(FrameReader frame, double arrival)
        {
            if (frame.Tick <= NewestTick)
            {
                return;
            }

            if (!frame.Tempo.SameAs(tempo))
            {
                ChangeTempo(frame.Tempo, arrival);
            }

            if (NewestTick < 0)
            {
                smoother.Horizon = 0;
            }

            NewestTick = frame.Tick;
            smoother.Lateness.Note(arrival - welcome.Seconds(frame.Tick));
            ExpectBy(welcome.Seconds(frame.Tick + welcome.Ticks(LongestPause)));
        }

        /// <summary>Says that no frame is due before a real time.</summary>
        public void ExpectBy(double due) =>
            smoother.Horizon = Math.Max(smoother.Horizon, due + Math.Max(Grace, welcome.Seconds(LeastGraceTicks)));

        private void ChangeTempo(Tempo next, double arrival)
        {
            GameClock clock = smoother.Clock;
            Course course = next.ToCourse(welcome);
            bool slowed = course.Speed < clock.Speed;
            if (next.Leaps != tempo.Leaps)
            {
                double was = clock.Drawn(Math.Min(arrival, smoother.Horizon), 0);
                clock.Leap(course);
                movement.Freeze(was, course.Game, arrival);
            }
            else if (NewestTick < 0)
            {
                clock.Leap(course);
            }
            else if (smoother.IsWaiting)
            {
                clock.Take(course);
            }
            else
            {
                clock.Ease(course, arrival);
            }
            tempo = next;
            if (slowed)
            {
                movement.TakeBackPlans(arrival);
            }
        }
    }
}
