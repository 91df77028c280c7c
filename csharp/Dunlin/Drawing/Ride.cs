using System;
using Dunlin.Internal;

namespace Dunlin.Drawing
{
    /// <summary>
    /// Puts a rider in the world, once it has been drawn in its parent's frame. One that has just got off keeps it until it has settled.
    /// </summary>
    internal sealed class Ride
    {
        private const int MostNesting = 32;

        /// <summary>The parent in the last frame. In the past, that may be an earlier one than the latest.</summary>
        private Entity drawnOn;

        // The drawn pose of that one and the true pose of the latest, as they were last seen.
        private Seat drawnBase;
        private Seat trueBase;

        // These are the rider's in the world. The swing is the angular velocity that it has from its parents.
        private Seat drawn;
        private Vec3 velocity;
        private Vec3 swing;

        // These keep it in its place as it changes frames, and then shrink.
        private Offset slip;
        private Quat tilt;
        private long frameNumber;

        public Entity Parent { get; private set; }

        /// <summary>Whether the next frame has a jump to make up for.</summary>
        public bool Slips { get; set; }

        /// <summary>Whether it has one to show.</summary>
        public bool Snaps { get; set; }

        public void Begin(Held held)
        {
            Parent = default;
            drawnOn = default;
            drawnBase = default;
            trueBase = default;
            swing = default;
            tilt = default;
            slip = Offset.Undrawn;
            Slips = false;
            Snaps = !held.Has(Traits.Placed) || !held.Offset.Fade.IsDrawn;
            drawn = Snaps ? default : Seat.DrawnOf(held);
            velocity = Snaps ? default : held.Drawn.Velocity;
        }

        public void Board(Entity parent)
        {
            Parent = parent;
            SeeTrueBase();
        }

        /// <summary>Draws the parents first.</summary>
        public void Draw(Held held, Smoother smoother, int depth)
        {
            // While news is on its way riders can form a cycle, which the frame's number ends.
            if (frameNumber == smoother.FrameNumber)
            {
                return;
            }

            frameNumber = smoother.FrameNumber;
            Entity on = Parent;
            if (held.Has(Traits.Buffered))
            {
                on = held.History!.Parent;
                Snaps |= held.History.Snapped;
            }
            if (depth < MostNesting)
            {
                RideOf(Parent.Placed)?.Draw(Parent.Self, smoother, depth + 1);
                RideOf(on.Placed)?.Draw(on.Self, smoother, depth + 1);
            }
            if (!Parent.IsNone)
            {
                PlaceTruth(held);
            }

            PlaceDrawn(held, on, smoother);
            if (Parent.IsNone && on.IsNone && slip.IsZero && tilt.IsZero)
            {
                held.Traits &= ~Traits.Riding;
            }
        }

        private static Ride? RideOf(Held? held) => held != null && held.Has(Traits.Riding) ? held.Ride : null;

        /// <summary>Returns a parent's in the world. It takes any parents of its own to be upright.</summary>
        private static Vec3 AngularVelocity(Held parent, double heading)
        {
            Vec3 own = (parent.HasSpin ? parent.Spin.Velocity.Turned(heading) : default) + new Vec3(0, 0, parent.Leg.TurnRate);
            return RideOf(parent) is { drawnOn: { IsNone: false } } above ? own + above.swing : own;
        }

        private void SeeTrueBase()
        {
            if (Parent.Placed is Held parent)
            {
                trueBase = new Seat
                {
                    Position = parent.Truth.Position,
                    Heading = parent.Truth.Heading,
                    Rotation = parent.HasRotation ? parent.Rotation.Normalized : default,
                };
            }
        }

        private void PlaceTruth(Held held)
        {
            bool spun = held.HasRotation && held.HasSpin;
            SeeTrueBase();
            Seat outer = trueBase.ToWorld(
                new Seat { Position = held.Truth.Position, Heading = held.Truth.Heading, Rotation = spun ? held.Rotation : default });
            held.Truth = new Placement { Position = outer.Position, Heading = outer.Heading };
            if (spun)
            {
                held.Rotation = outer.Rotation;
            }
        }

        private void PlaceDrawn(Held held, Entity on, Smoother smoother)
        {
            ref DrawnPose pose = ref held.Drawn;
            var outer = Seat.DrawnOf(held);
            Slips |= on != drawnOn;
            if (!on.IsNone)
            {
                Vec3 carried = default;
                swing = default;
                if (on.Placed is Held parent)
                {
                    drawnBase = RideOf(parent)?.drawn ?? Seat.DrawnOf(parent);
                    carried = parent.Drawn.Velocity;
                    swing = smoother.IsWaiting ? default : AngularVelocity(parent, drawnBase.Heading);
                }
                else if (on != drawnOn)
                {
                    drawnBase = trueBase;
                }
                outer = drawnBase.ToWorld(outer);
                carried += swing.Cross(outer.Position - drawnBase.Position);
                pose = new DrawnPose
                {
                    Position = outer.Position,
                    Heading = outer.Heading,
                    Velocity = carried + drawnBase.Turn(pose.Velocity),
                };
            }
            Smoothing style = smoother.StyleOf(held);
            Slip(style, smoother.Present, outer);
            slip.Apply(style, Math.Max(smoother.Clock.Speed, 1), ref pose);
            drawn = new Seat
            {
                Position = pose.Position,
                Heading = pose.Heading,
                Rotation = tilt.IsZero ? outer.Rotation : tilt * outer.Rotation.Normalized,
            };
            drawnOn = on;
            velocity = pose.Velocity;
            held.IsTilted = (!on.IsNone && !drawnBase.Rotation.IsZero) || !tilt.IsZero;
            if (held.IsTilted || held.DrawsRotation)
            {
                held.DrawsRotation = true;
                held.DrawnRotation = drawn.Rotation;
                held.Traits |= Traits.MayShape;
            }
        }

        /// <summary>Takes up any jump to a new pose in the world, and shrinks what is left.</summary>
        private void Slip(Smoothing style, in Timeline frame, in Seat outer)
        {
            if (Slips)
            {
                slip = Offset.Of(
                    drawn.Position + velocity * (frame.Reach - frame.Reached) - outer.Position,
                    drawn.Heading - outer.Heading,
                    style,
                    frame);
                tilt = drawn.Rotation.Normalized * outer.Rotation.Normalized.Inverse;
            }
            double left = slip.Fade.Advance(style, frame.Now);
            if (Snaps || style.Skips(frame) || style.Snaps(slip.Position))
            {
                left = 0;
            }

            slip.Shrink(style, left);
            tilt = tilt.IsZero ? tilt : tilt.Shrunk(left);
            Slips = false;
            Snaps = false;
        }
    }
}
