using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Dunlin.Internal;

namespace Dunlin.Drawing
{
    internal sealed partial class Smoother
    {
        private readonly List<Held> riders = new();

        /// <summary>Draws all entities at a real time, which is some time of the game's.</summary>
        public void Draw(double now, double game)
        {
            FrameNumber++;
            lastHorizon = frameHorizon;
            frameHorizon = Horizon;
            present.Advance(now, Horizon);
            ahead.Advance(now, Horizon);
            Lateness.Advance(present.Now - present.Last);
            EndLingering(game);
            riders.Clear();
            DrawRows();
            foreach (Held rider in riders)
            {
                rider.Ride!.Draw(rider, this, 0);
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static void Evaluate(in Leg leg, in Timeline frame, ref DrawnPose pose, ref Placement truth)
        {
            if (frame.Waits || leg.IsDriven || !leg.Acceleration.IsZero)
            {
                pose = leg.PoseAt(frame.Reach, !frame.Waits);
            }
            else
            {
                double age = frame.Reach - leg.Start;
                pose.Position = leg.Position + leg.Velocity * age;
                pose.Heading = Angle.Wrap(leg.Heading + leg.TurnRate * age);
                pose.Velocity = leg.Velocity;
            }
            truth.Position = pose.Position;
            truth.Heading = pose.Heading;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static void AddOffset(in Shrinking shrinking, in Timeline frame, in Leg leg, ref Offset offset, ref DrawnPose pose)
        {
            Smoothing style = shrinking.Style;
            if (frame.Waited)
            {
                offset.Resume(style, frame, leg);
            }

            double left = shrinking.IsAlike && offset.Fade.At == frame.Last ? shrinking.Usual : offset.Fade.Advance(style, frame.Now);
            offset.Fade.At = frame.Now;
            if (offset.IsZero)
            {
                return;
            }

            offset.Shrink(style, shrinking.Skips ? 0 : left);
            offset.Apply(style, shrinking.Speed, ref pose);
        }

        private void DrawRows()
        {
            Traits[] traits = rows.Traits.Items;
            Smoothing?[] styles = rows.Styles.Items;
            Leg[] legs = rows.Legs.Items;
            Offset[] offsets = rows.Offsets.Items;
            DrawnPose[] drawn = rows.Drawn.Items;
            Placement[] truths = rows.Truths.Items;
            Smoothing fallback = DefaultStyle;
            Shrinking shrinking = fallback.ShrinkingIn(present, FrameNumber);
            for (int row = 0; row < rows.Count; row++)
            {
                if ((traits[row] & Traits.Placed) == 0)
                {
                    continue;
                }

                Smoothing style = styles[row] ?? fallback;
                if (style != shrinking.Style)
                {
                    shrinking = style.ShrinkingIn(present, FrameNumber);
                }

                if (traits[row] == Traits.Placed && shrinking.IsPlain)
                {
                    Evaluate(legs[row], present, ref drawn[row], ref truths[row]);
                    AddOffset(shrinking, present, legs[row], ref offsets[row], ref drawn[row]);
                }
                else
                {
                    DrawUnusual(rows.Entities.Items[row]);
                }
            }
        }

        private void DrawUnusual(Held held)
        {
            Smoothing style = StyleOf(held);
            if (style.Buffers != held.Has(Traits.Buffered))
            {
                ChangeTimeline(held, style, present);
            }

            ref readonly Timeline own = ref held.Has(Traits.Led) ? ref ahead : ref present;
            Evaluate(held.Leg, own, ref held.Drawn, ref held.Truth);
            bool shaped = EquipBody(held, style);
            if (style.Buffers)
            {
                Timeline past = Past(style);
                held.Drawn = held.History!.Draw(style, past, ref held.Offset);
                if (shaped)
                {
                    held.Body!.Draw(held, style, past, present, held.History.Leg);
                }
            }
            else
            {
                AddOffset(style.ShrinkingIn(own, FrameNumber), own, held.Leg, ref held.Offset, ref held.Drawn);
                if (shaped)
                {
                    held.Body!.Draw(held, style, present, present, held.Leg);
                }
            }
            if (held.Has(Traits.Riding))
            {
                riders.Add(held);
            }
        }

        /// <summary>Gives an entity a body or takes that away, and returns whether it has one.</summary>
        private bool EquipBody(Held held, Smoothing style)
        {
            held.DrawsRotation = held.HasRotation || held.HasSpin || held.IsTilted || style.Bank > 0;
            if (!held.DrawsRotation)
            {
                held.DrawnRotation = Quat.Identity;
            }

            if (held.DrawsRotation || held.HasScale)
            {
                GiveBody(held);
                return true;
            }
            held.DrawnScale = Vec3.One;
            held.Traits &= ~(Traits.Shaped | Traits.MayShape);
            return false;
        }

        private void EndLingering(double game)
        {
            int kept = 0;
            for (int i = 0; i < lingering.Count; i++)
            {
                Held held = lingering[i];
                if (game >= held.GoneAt && game < held.GoneAt + StyleOf(held).Linger)
                {
                    lingering[kept++] = held;
                }
                else
                {
                    world.Free(held);
                }
            }
            lingering.RemoveRange(kept, lingering.Count - kept);
        }
    }
}
