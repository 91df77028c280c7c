using System;
using Dunlin.Internal;

namespace Dunlin.Drawing
{
    /// <summary>Smooths an entity's rotation and scale, and banks it.</summary>
    internal sealed class Body
    {
        private const double BankTime = 0.3;
        private const double MostBank = Math.PI / 3;
        private readonly CountedList<Figure> queue;

        // What is drawn is on its way to the goal. The latest is the last that was heard of.
        private Figure goal;
        private Figure latest;

        // These lead from the goal to what is drawn. A turn of four zeros is none.
        private Quat turn;
        private Vec3 stretch;
        private Fade fade;
        private double roll;

        public Body(Allowance allowance)
        {
            allowance.Charge(400);
            queue = new CountedList<Figure>(allowance, 120);
        }

        public void Begin()
        {
            latest = default;
            roll = 0;
            queue.Clear();
            Snap();
        }

        /// <summary>Has the next frame show the latest as it is.</summary>
        public void Snap() => fade = Fade.Undrawn;

        /// <summary>Takes in what an entity has as of one real time, which became known at another.</summary>
        public void Hear(Held held, Entity parent, double of, double arrived)
        {
            var figure = new Figure
            {
                Spin = held.HasSpin ? held.Spin : new Spin { Rotation = held.HasRotation ? held.Rotation.Normalized : Quat.Identity },
                Scale = held.HasScale ? held.Scale : Vec3.One,
                Parent = parent,
                Of = of,
                Arrived = arrived,
            };
            if (!figure.Spin.SameAs(latest.Spin) || figure.Scale != latest.Scale || parent != latest.Parent)
            {
                latest = figure;
                queue.Add(figure);
            }
        }

        /// <summary>Draws a frame, which may be one of the past.</summary>
        public void Draw(Held held, Smoothing style, in Timeline frame, in Timeline present, in Leg leg)
        {
            Hear(held, latest.Parent, present.Now, present.Now);
            Play(style, frame);
            held.DrawnScale = held.HasScale ? goal.Scale + stretch : Vec3.One;
            if (!held.DrawsRotation)
            {
                return;
            }

            if (held.HasSpin)
            {
                held.Rotation = held.Spin.RotationAt(present.Reach);
            }

            Quat rotation = goal.Spin.RotationAt(frame.Reach);
            if (!turn.IsZero)
            {
                rotation = turn * rotation;
            }

            if (style.Bank > 0)
            {
                double wanted = Math.Clamp(-style.Bank * leg.TurnRate * leg.VelocityAt(frame.Reach).Length, -MostBank, MostBank);
                roll = wanted + (roll - wanted) * Math.Exp(Math.Min(frame.Last - frame.Now, 0) / BankTime);
                rotation *= Quat.About(new Vec3(roll, 0));
            }
            held.DrawnRotation = rotation;
        }

        private void Play(Smoothing style, in Timeline frame)
        {
            if (!fade.IsDrawn || style.Skips(frame))
            {
                goal = latest;
                fade = new Fade { At = frame.Now };
                queue.Clear();
                Close(0);
                return;
            }
            if (frame.Waited && !goal.Spin.Velocity.IsZero)
            {
                TakeUp(goal.Spin.RotationAt(frame.Reached), goal.Spin.RotationAt(frame.Reach));
            }

            int played = 0;
            foreach (ref Figure next in queue.Items)
            {
                bool reframes = next.Parent != goal.Parent;
                double start = style.Buffers
                    ? Math.Max(reframes ? next.Of : next.Of - style.Time, next.Arrived - frame.Delay)
                    : Math.Min(next.Arrived, frame.Now);
                if (start > frame.Now)
                {
                    break;
                }

                Close(fade.Advance(style, start));
                if (reframes)
                {
                    turn = default; // Its ride makes up for this.
                }
                else
                {
                    double game = frame.Waited || frame.Waits ? frame.Reach : frame.GameAt(fade.At);
                    TakeUp(goal.Spin.RotationAt(game), next.Spin.RotationAt(game));
                }
                stretch += goal.Scale - next.Scale;
                goal = next;
                fade.Until = fade.At + style.Time;
                played++;
            }
            queue.RemoveFirst(played);
            Close(fade.Advance(style, frame.Now));
        }

        /// <summary>Keeps what is drawn as it is while the goal's rotation jumps.</summary>
        private void TakeUp(in Quat from, in Quat to)
        {
            if (from != to)
            {
                turn = turn.Normalized * from * to.Inverse;
            }
        }

        private void Close(double left)
        {
            turn = turn.IsZero ? turn : turn.Shrunk(left);
            stretch *= left;
            if (!(stretch.Dot(stretch) > 1e-12))
            {
                stretch = default;
            }
        }

        private struct Figure
        {
            public Spin Spin;
            public Vec3 Scale;

            /// <summary>The one whose frame the spin is in.</summary>
            public Entity Parent;
            public double Of;
            public double Arrived;
        }
    }
}
