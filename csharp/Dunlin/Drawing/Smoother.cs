using System;
using System.Collections.Generic;
using Dunlin.Internal;

namespace Dunlin.Drawing
{
    /// <summary>
    /// Turns the legs that entities are given into the poses to draw, as docs/reference/wire-drawing.md says. Times are the server's real
    /// ones.
    /// </summary>
    internal sealed partial class Smoother
    {
        private readonly World world;
        private readonly Rows rows;
        private readonly Dictionary<string, Smoothing> templateStyles = new(StringComparer.Ordinal);
        private readonly List<Held> lingering = new();
        private Timeline present;

        /// <summary>The present of the entity that is led, which goes by the steady time.</summary>
        private Timeline ahead;

        // What the horizon was in the latest frame, and in the one before.
        private double frameHorizon = double.PositiveInfinity;
        private double lastHorizon;

        /// <summary>The server's latest word on the entity that is led.</summary>
        private LegUpdate setAside;

        public Smoother(World world)
        {
            this.world = world;
            rows = world.Rows;
            present.Clock = Clock;
            ahead = new Timeline { Clock = Clock, IsSteady = true };
        }

        public GameClock Clock { get; } = new();

        public Lateness Lateness { get; } = new();

        public Smoothing DefaultStyle { get; set; } = new(SmoothingStyle.Extrapolated);

        /// <summary>The time beyond which legs are not trusted. Entities wait there until it moves on.</summary>
        public double Horizon { get; set; } = double.PositiveInfinity;

        public bool IsWaiting => present.Waits;

        public long FrameNumber { get; private set; }

        public ref readonly Timeline Present => ref present;

        public static void Unplace(Held held)
        {
            held.Traits = Traits.None;
            held.Rows.Placed.Items[held.Row] = false;
            held.Leg = default;
            held.Offset = Offset.Undrawn;
            held.Drawn = default;
            held.Truth = default;
            held.DrawnRotation = Quat.Identity;
            held.DrawnScale = Vec3.One;
            held.DrawsRotation = false;
            held.IsTilted = false;
        }

        public void SetStyle(string template, Smoothing style) => templateStyles[template] = style;

        public Smoothing? StyleOf(string template) => templateStyles.GetValueOrDefault(template);

        public Smoothing StyleOf(Held held)
        {
            Smoothing style = rows.Styles.Items[held.Row] ?? DefaultStyle;
            return held.Has(Traits.Led) ? style.Led : style;
        }

        /// <summary>Returns how many seconds in the past an entity is drawn. For null, that is by the default style.</summary>
        public double DelayOf(Held? held)
        {
            Smoothing style = held == null ? DefaultStyle : StyleOf(held);
            return style.Buffers ? Lateness.Allowed + style.Time : 0;
        }

        /// <summary>Puts an entity on a leg that became known since the last frame.</summary>
        public void Move(Held held, in Leg leg, Entity parent, double at, bool snap)
        {
            if (held.Has(Traits.Led))
            {
                setAside = new LegUpdate { Leg = leg, Parent = parent, Snaps = setAside.Snaps || snap };
            }
            else
            {
                Put(held, leg, parent, at, snap);
            }
        }

        /// <summary>Is Move for a predicted entity, at a steady time. Until Release, what Move is given for it is set aside.</summary>
        public void Lead(Held held, in Leg leg, Entity parent, double at, bool snap)
        {
            if (!held.Has(Traits.Led))
            {
                setAside = new LegUpdate { Leg = held.Leg, Parent = held.Entity.Parent };
                held.Traits |= Traits.Led;
                if (held.Has(Traits.Buffered))
                {
                    ChangeTimeline(held, StyleOf(held), present.Since());
                }

                held.Leg.Start += ahead.Reach - present.Reach;
            }
            setAside.Snaps = false;
            Put(held, leg, parent, Clock.WhenSteady(at), snap);
        }

        public void Release(Held held, double at)
        {
            if (!held.Has(Traits.Led))
            {
                return;
            }

            held.Traits &= ~Traits.Led;
            held.Leg.Start -= ahead.Reach - present.Reach;
            Put(held, setAside.Leg, setAside.Parent, Clock.WhenSteady(at), setAside.Snaps);
        }

        /// <summary>Takes in an entity's rotation, spin and scale as of one time, which became known at another.</summary>
        public void Reshape(Held held, double of, double at)
        {
            held.Traits |= Traits.MayShape;
            if (held.HasSpin)
            {
                GiveBody(held);
                // This is for the callbacks that come before the next frame is drawn.
                if (held.Parent.IsNone)
                {
                    held.Rotation = held.Spin.Rotation;
                }
            }
            if (held.Has(Traits.Shaped))
            {
                held.Body!.Hear(held, held.HasSpin ? held.Parent : default, of, at);
            }
        }

        /// <summary>Frees an entity that was destroyed at a time of the game's or, if its style lingers, stops it.</summary>
        public void Retire(Held held, double game)
        {
            Smoothing style = StyleOf(held);
            if (style.Linger == 0 || !held.Has(Traits.Placed))
            {
                world.Free(held);
                return;
            }
            if (held.Has(Traits.Buffered))
            {
                SetParent(held, held.History!.Parent, false);
                held.History.Halt(Past(style).Reach);
                held.Leg = held.History.Leg;
            }
            else
            {
                double end = present.Waits ? present.Reach : game;
                held.Leg = held.Leg.HaltedAt(end, end);
            }
            held.Traits &= ~Traits.Led;
            held.GoneAt = game;
            rows.Ids.Items[held.Row] = 0;
            lingering.Add(held);
        }

        private void Put(Held held, in Leg leg, Entity parent, double at, bool snap)
        {
            Traits traits = held.Traits;
            snap |= (traits & Traits.Placed) == 0;
            bool reframes = (!parent.IsNone || (traits & Traits.Riding) != 0) && SetParent(held, parent, snap);
            if (!snap && !reframes && held.Leg.SameAs(leg))
            {
                return;
            }

            Timeline since = (traits & Traits.Led) != 0 ? ahead.Since() : present.Since();
            bool buffered = (traits & Traits.Buffered) != 0;
            if (buffered)
            {
                held.History!.Add(new LegUpdate { Leg = leg, Parent = parent, Arrived = at, Snaps = snap, Reframes = reframes }, Clock);
            }

            if (snap || reframes)
            {
                Replace(held, leg, since, at, snap, parent.IsNone || (traits & Traits.Placed) == 0);
            }
            else if (buffered)
            {
                held.Leg = leg;
            }
            else
            {
                held.Offset.Follow(StyleOf(held), since, ref held.Leg, leg, at);
            }
        }

        /// <summary>Puts an entity on a leg with no offset. For a change of frame, its ride makes up for that.</summary>
        private void Replace(Held held, in Leg leg, in Timeline since, double at, bool snap, bool inWorld)
        {
            DrawnPose pose = leg.PoseAt(since.GameAt(Math.Min(at, Horizon)), true);
            held.Leg = leg;
            rows.Placed.Items[held.Row] = true;
            held.Traits |= held.HasRotation || held.HasScale ? Traits.Placed | Traits.MayShape : Traits.Placed;
            if (snap && held.Has(Traits.Shaped))
            {
                held.Body!.Snap();
            }

            if (inWorld)
            {
                held.Truth = new Placement { Position = pose.Position, Heading = pose.Heading };
            }

            if (held.Has(Traits.Buffered))
            {
                return;
            }

            held.Offset = !snap && held.Offset.Fade.IsDrawn ? Offset.At(since.Last) : Offset.Undrawn;
            if (inWorld && snap)
            {
                held.Drawn = pose;
            }
        }

        /// <summary>Returns whether that is a change.</summary>
        private bool SetParent(Held held, Entity parent, bool snap)
        {
            bool changes = held.Entity.Parent != parent;
            if (changes && !held.Has(Traits.Riding))
            {
                if (held.Ride == null)
                {
                    world.Allowance.Charge(450);
                }

                (held.Ride ??= new Ride()).Begin(held);
                held.Traits |= Traits.Riding;
            }
            if (held.Has(Traits.Riding))
            {
                held.Ride!.Snaps |= snap && !held.Has(Traits.Buffered);
                if (changes)
                {
                    held.Ride.Board(parent);
                }
            }
            return changes;
        }

        private void GiveBody(Held held)
        {
            if (held.Has(Traits.Shaped))
            {
                return;
            }

            (held.Body ??= new Body(world.Allowance)).Begin();
            held.Traits |= Traits.Shaped;
        }

        /// <summary>Returns the timeline of a style that buffers.</summary>
        private Timeline Past(Smoothing style)
        {
            var past = new Timeline
            {
                Clock = Clock,
                Last = present.Last - Lateness.LastAllowed - style.Time,
                Now = present.Now - Lateness.Allowed - style.Time,
            };
            past.Delay = present.Now - past.Now;
            past.Waited = lastHorizon < past.Last;
            past.Waits = frameHorizon < past.Now;
            past.Reached = past.Waited ? present.Reached : past.GameAt(past.Last);
            past.Reach = past.Waits ? present.Reach : past.GameAt(past.Now);
            return past;
        }

        /// <summary>Moves an entity to the past or back to the present, as its style says, and keeps it where it was drawn.</summary>
        private void ChangeTimeline(Held held, Smoothing style, Timeline frame)
        {
            ref Offset offset = ref held.Offset;
            if (style.Buffers)
            {
                frame = Past(style);
                held.History ??= new History(world.Allowance);
                held.History.Begin(
                    held.Leg,
                    held.Entity.Parent,
                    offset.Fade.IsDrawn ? double.NegativeInfinity : Clock.When(held.Leg.Start));
            }
            held.Traits ^= Traits.Buffered;
            if (held.Has(Traits.Shaped))
            {
                held.Body!.Snap();
            }

            if (!offset.Fade.IsDrawn)
            {
                return;
            }

            if (held.Has(Traits.Riding))
            {
                // What was drawn is not in the leg's frame, so the ride makes up for the change.
                held.Ride!.Slips = true;
                offset = Offset.At(frame.Last);
            }
            else
            {
                offset = Offset.Of(
                    held.Drawn.Position - held.Leg.PositionAt(frame.Reached),
                    held.Drawn.Heading - held.Leg.HeadingAt(frame.Reached),
                    style,
                    frame);
            }
        }
    }
}
