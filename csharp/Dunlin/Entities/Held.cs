using Dunlin.Drawing;
using Dunlin.Mirroring;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>
    /// What the client keeps of an entity outside the columns. One serves many entities in turn, and keeps its lists for their memory.
    /// </summary>
    internal sealed class Held
    {
        /// <summary>Its motion as of the frames that have been applied.</summary>
        public ExactLeg Exact;
        public Spin Spin;

        public Held(Rows rows, Allowance allowance)
        {
            Rows = rows;
            Parts = new PartSet(allowance);
        }

        public Rows Rows { get; }

        public int Row { get; set; }

        public int Generation { get; private set; }

        public Template Template { get; set; } = null!;

        public PartSet Parts { get; }

        public int Handle { get; set; }

        /// <summary>The number of the update in which it entered.</summary>
        public long EnteredIn { get; set; }

        public bool IsPlaced { get; set; }

        public bool Faces { get; set; }

        public bool Rides { get; set; }

        public int Band { get; set; }

        /// <summary>The one that its latest motion is relative to.</summary>
        public Entity Parent { get; set; }

        public CountedList<Plan>? Plans { get; set; }

        /// <summary>The game's time up to which its plans have been shown.</summary>
        public double ShownUntil { get; set; }

        public double NextPlanAt { get; set; } = double.PositiveInfinity;

        /// <summary>Whether it is on the list of those with plans to show. That outlasts the entity.</summary>
        public bool IsScheduled { get; set; }

        /// <summary>It is on the list of those with early corrections while this is not null. That outlasts the entity.</summary>
        public CountedList<Preview>? Previews { get; set; }

        public bool HasSpin { get; set; }

        public bool HasRotation { get; set; }

        public bool HasScale { get; set; }

        public Quat Rotation { get; set; }

        public Vec3 Scale { get; set; }

        /// <summary>Whether a parent gives it a rotation to draw.</summary>
        public bool IsTilted { get; set; }

        public bool DrawsRotation { get; set; }

        // Each of these three means something only while the traits say so.
        public History? History { get; set; }

        public Body? Body { get; set; }

        public Ride? Ride { get; set; }

        /// <summary>The game's time at which it was destroyed, while it lingers.</summary>
        public double? GoneAt { get; set; }

        public Entity Entity => new(this);

        public uint Id => Rows.Ids.Items[Row];

        public ref Traits Traits => ref Rows.Traits.Items[Row];

        public ref Leg Leg => ref Rows.Legs.Items[Row];

        public ref Offset Offset => ref Rows.Offsets.Items[Row];

        public ref DrawnPose Drawn => ref Rows.Drawn.Items[Row];

        public ref Placement Truth => ref Rows.Truths.Items[Row];

        public ref Quat DrawnRotation => ref Rows.Rotations.Items[Row];

        public ref Vec3 DrawnScale => ref Rows.Scales.Items[Row];

        public bool Has(Traits trait) => (Traits & trait) != 0;

        public void Reset()
        {
            Generation++;
            Parts.Clear();
            Plans?.Clear();
            Parent = default;
            ShownUntil = 0;
            IsPlaced = false;
            HasSpin = false;
            HasRotation = false;
            HasScale = false;
            IsTilted = false;
            DrawsRotation = false;
            GoneAt = null;
        }
    }

    /// <summary>What entities start from.</summary>
    internal sealed class Template
    {
        public Template(string name, Allowance allowance)
        {
            Name = name;
            Parts = new PartSet(allowance);
        }

        public string Name { get; }

        public PartSet Parts { get; }

        public Smoothing? Style { get; set; }
    }
}
