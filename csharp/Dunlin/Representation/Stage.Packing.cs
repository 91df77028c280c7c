using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Dunlin.Internal;
using Dunlin.Values;

namespace Dunlin
{
    public sealed partial class Stage
    {
        private const string AnimationName = "motion.Animation";

        // Each of these is null until something needs it.
        private Column<ModelTransform>? trails;
        private Column<InstanceFloats>? ownFloats;
        private FieldColumn? clips;
        private FieldColumn? clipStarts;
        private bool wantsClips;
        private long frame = 1;

        /// <summary>
        /// Returns the eight floats that an entity gives its instance, such as a tint, to be set. The span is valid until the client's next
        /// update.
        /// </summary>
        public Span<float> FloatsOf(Entity entity) => FloatsAt(entity.RowIn(rows));

        private Span<float> FloatsAt(int row)
        {
            ownFloats ??= new Column<InstanceFloats>(rows, default, Model.MaxFloats * sizeof(float));
            return MemoryMarshal.Cast<InstanceFloats, float>(ownFloats.Items.AsSpan(row, 1));
        }

        private void PrepareFor(Model model)
        {
            if (model.KeepsPrevious)
            {
                trails ??= new Column<ModelTransform>(rows, default, 72);
            }

            wantsClips |= model.Loops != null && clips == null;
        }

        private void FindClips()
        {
            if (client.Engine.Schema is not Schema schema)
            {
                return;
            }

            wantsClips = false;
            bool IsNumber(Form form, string name) => form.Field(name)?.Code != null;
            if (schema.Find(AnimationName) is { Kind: SchemaKind.Component } type && IsNumber(type.Form, "Clip") &&
                IsNumber(type.Form, "Start"))
            {
                clips = client.Components(AnimationName).Field("Clip");
                clipStarts = client.Components(AnimationName).Field("Start");
            }
        }

        private void Pack()
        {
            frame++;
            if (wantsClips)
            {
                FindClips();
            }

            foreach (Batch batch in batches)
            {
                batch.Count = 0;
            }

            Span<Detail> all = details.Values;
            Traits[] traits = rows.Traits.Items;
            DrawnPose[] drawn = rows.Drawn.Items;
            ModelTransform[]? kept = trails?.Items;
            ModelTransform unkept = default;
            for (int row = 0; row < all.Length; row++)
            {
                ref Detail detail = ref all[row];
                if (detail.Look == null || (traits[row] & Traits.Placed) == 0)
                {
                    continue;
                }

                Batch? batch = detail.IsActed ? null : BatchFor(detail);
                if (batch == null && !detail.IsActed)
                {
                    continue;
                }

                ref ModelTransform transform = ref kept == null ? ref unkept : ref kept[row];
                int instance = batch?.Add(row) ?? 0;
                bool keepsPrevious = batch != null && batch.Model.KeepsPrevious;
                bool wasShown = transform.Frame == frame - 1;
                if (keepsPrevious && wasShown)
                {
                    transform.Write(Space, origin, batch!.PreviousBuffer, instance);
                }

                if ((traits[row] & (Traits.Shaped | Traits.MayShape)) == 0)
                {
                    transform.Set(drawn[row]);
                }
                else
                {
                    transform.Set(drawn[row], rows.Rotations.Items[row], rows.Scales.Items[row]);
                }

                transform.Frame = frame;
                if (batch == null)
                {
                    continue;
                }

                transform.Write(Space, origin, batch.MatrixBuffer, instance);
                if (keepsPrevious && !wasShown)
                {
                    transform.Write(Space, origin, batch.PreviousBuffer, instance);
                }

                if (batch.Stride > 0)
                {
                    WriteFloats(row, batch.Model, batch.FloatsOf(instance));
                }
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static Batch? BatchFor(in Detail detail)
        {
            Look look = detail.Look!;
            int level = detail.Swapped?[detail.Level] != null ? detail.Level : look.Lenders[detail.Level];
            return (detail.Swapped?[level] ?? look.Batches[level])?.For(Ladder.Within(level, detail.Significance));
        }

        private void WriteFloats(int row, Model model, Span<float> floats)
        {
            if (model.Loops is double[] loops)
            {
                double clip = clips?.Values[row] ?? 0;
                double phase = Math.Max(0, client.Time - (clipStarts?.Values[row] ?? 0));
                double length = clip >= 0 && clip < loops.Length ? loops[(int)clip] : 0;
                floats[0] = (float)clip;
                floats[1] = (float)(length > 0 ? phase % length : phase);
                floats[2] = (float)rows.Drawn.Items[row].Velocity.Length;
                floats = floats.Slice(Batch.SkinFloats);
            }
            if (!floats.IsEmpty)
            {
                FloatsAt(row).Slice(0, floats.Length).CopyTo(floats);
            }
        }
    }
}
