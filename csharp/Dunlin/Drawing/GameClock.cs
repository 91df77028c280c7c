using System;
using System.Collections.Generic;

namespace Dunlin.Drawing
{
    /// <summary>The game's time as a straight line through the server's real time, from the real time at which it takes over.</summary>
    internal readonly struct Course
    {
        public Course(double real, double game, double speed)
        {
            Real = real;
            Game = game;
            Speed = speed;
        }

        public double Real { get; }

        public double Game { get; }

        public double Speed { get; }

        public double At(double real) => Game + (real - Real) * Speed;
    }

    /// <summary>The game's true, drawn and steady times, as docs/reference/wire-drawing.md gives them.</summary>
    internal sealed class GameClock
    {
        private const double Easing = 0.15;
        private const double CourseLife = 10;
        private const int MostCourses = 1024;
        private readonly List<Course> courses = new() { new Course(0, 0, 1) };
        private Course latest = new(0, 0, 1);
        private bool isRealTime = true;

        // The courses before this one are from before a leap.
        private int unbroken;

        // At the real time heard, which was late seconds after its course took over, the drawn time was ahead by lead.
        private double heard;
        private double late;
        private double lead;
        private double leadRate;

        private double steady;
        private double steadyAt;
        private double steadyRate;
        private bool restarted;

        public double Speed => latest.Speed;

        /// <summary>Takes a course so that the drawn time goes on from where it is, at the rate that it has.</summary>
        public void Ease(Course course, double heardAt)
        {
            (double ahead, double rate) = LeadAt(heardAt);
            lead = ahead + latest.At(heardAt) - course.At(heardAt);
            leadRate = rate + latest.Speed - course.Speed;
            heard = heardAt;
            late = heardAt - course.Real;
            Add(course);
        }

        public void Take(Course course)
        {
            Add(course);
            lead = 0;
            leadRate = 0;
            restarted = true;
        }

        public void Leap(Course course)
        {
            Take(course);
            unbroken = courses.Count - 1;
        }

        /// <summary>Returns the real time at which the game first got to a time, or will.</summary>
        public double When(double game)
        {
            if (isRealTime)
            {
                return game;
            }

            int index = courses.Count - 1;
            while (index > unbroken && courses[index].Game >= game)
            {
                index--;
            }

            Course course = courses[index];
            double real = course.Real + (course.Speed > 0 ? Math.Max(0, game - course.Game) / course.Speed : 0);
            if (index + 1 == courses.Count)
            {
                return real;
            }

            double end = courses[index + 1].Real;
            return course.Speed == 0 && game > course.Game ? end : Math.Min(real, end);
        }

        /// <summary>Returns the time to draw at a real one that is some seconds behind the present.</summary>
        public double Drawn(double real, double delay)
        {
            if (isRealTime)
            {
                return real;
            }

            double ahead = LeadAt(real + delay).Lead;
            if (delay == 0)
            {
                return latest.At(real) + ahead;
            }

            int index = courses.Count - 1;
            while (index > 0 && courses[index].Real > real)
            {
                index--;
            }

            return courses[index].At(real) + (delay < late && real + delay > heard ? ahead * (1 - delay / late) : 0);
        }

        /// <summary>Returns the drawn time of the present, or the true one if that is earlier.</summary>
        public double Certain(double real) => isRealTime ? real : Math.Min(Drawn(real, 0), latest.At(real));

        /// <summary>Moves the steady time on to a frame, and returns it with how much of the game has been played since the last.</summary>
        public (double Now, double Delta) Advance(double real)
        {
            double span = real - steadyAt;
            double was = steady;
            steady = Certain(real);
            steadyAt = real;
            steadyRate = Speed;
            if (!restarted && !isRealTime)
            {
                steady = Math.Max(steady, was + Speed * span / 2);
                steadyRate = span > 0 ? (steady - was) / span : Speed;
            }
            double delta = restarted ? Speed * span : steady - was;
            restarted = false;
            return (steady, delta);
        }

        public double Steady(double real) => isRealTime ? real : steady + (real - steadyAt) * steadyRate;

        public double WhenSteady(double game) => isRealTime ? game : steadyAt + (steadyRate == 0 ? 0 : (game - steady) / steadyRate);

        private void Add(Course course)
        {
            int old = 0;
            while (old + 1 < courses.Count && (courses[old + 1].Real < course.Real - CourseLife || courses.Count - old >= MostCourses))
            {
                old++;
            }

            courses.RemoveRange(0, old);
            courses.Add(course);
            unbroken = Math.Max(0, unbroken - old);
            latest = course;
            isRealTime = false;
        }

        /// <summary>The lead dies away as a critically damped spring does.</summary>
        private (double Lead, double Rate) LeadAt(double real)
        {
            double age = real - heard;
            if (age <= 0)
            {
                return (lead + leadRate * age, leadRate);
            }

            if (age > 15 * Easing)
            {
                return (0, 0);
            }

            double push = leadRate + lead / Easing;
            double left = Math.Exp(-age / Easing);
            return ((lead + push * age) * left, (leadRate - push * age / Easing) * left);
        }
    }
}
