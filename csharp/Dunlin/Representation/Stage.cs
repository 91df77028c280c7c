using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>
    /// Decides what each of a client's entities is drawn as, for any renderer: near ones as actors, which are the renderer's own
    /// objects, farther ones as instances in buffers that are ready to upload, and the farthest as nothing.
    /// </summary>
    public sealed partial class Stage : IDisposable
    {
        private readonly Client client;
        private readonly Rows rows;
        private readonly Column<Detail> details;
        private readonly Dictionary<string, Look> looksByTemplate = new(StringComparer.Ordinal);
        private readonly List<Look> looks = new();
        private readonly Dictionary<Model, ModelBatches> batchesByModel = new();
        private Batch[] batches = Array.Empty<Batch>();
        private Frustum[] viewers = Array.Empty<Frustum>();
        private ICast? cast;
        private Vec3 origin;
        private bool isUpdating;
        private bool isDisposed;

        /// <summary>Makes one without viewers, whose matrices and actors' poses are in a renderer's space.</summary>
        public Stage(Client client, EngineSpace space = EngineSpace.Dunlin)
        {
            this.client = client;
            Space = space;
            rows = client.Engine.World.Rows;
            details = new Column<Detail>(rows, Detail.Unknown, 48);
        }

        /// <summary>The space of its matrices and its actors' poses.</summary>
        public EngineSpace Space { get; }

        /// <summary>
        /// The point, in Dunlin's space, that matrices and actors' poses are relative to. A float is exact to a millimetre
        /// within 16 km, so in a larger world keep this near the camera.
        /// </summary>
        public Vec3 Origin
        {
            get => origin;
            set => origin = value.IsFinite ? value : throw new ArgumentException("The origin must be finite.", nameof(value));
        }

        /// <summary>All batches, empty ones too. New ones are added at the end, and none moves or goes.</summary>
        public ReadOnlySpan<Batch> Batches => batches;

        internal Column<Detail> Details => details;

        /// <summary>Gives the entities of some of the server's templates a look, those that are there and those to come.</summary>
        public Look AddLook(LookStyle style, params string[] templates)
        {
            if (templates.Length == 0)
            {
                throw new ArgumentException("A look needs a template.", nameof(templates));
            }

            var look = new Look(this, style);
            looks.Add(look);
            foreach (string template in templates)
            {
                looksByTemplate[template] = look;
            }

            foreach (ref Detail detail in details.Values)
            {
                detail.IsKnown = false;
            }

            return look;
        }

        /// <summary>Has a host make the actors that looks ask for. Without one, models stand in for them.</summary>
        public Cast<TActor> UseActors<TActor>(IActorHost<TActor> host) where TActor : class
        {
            if (cast != null)
            {
                throw new InvalidOperationException("A stage has one host of actors.");
            }

            var made = new Cast<TActor>(this, host);
            cast = made;
            return made;
        }

        /// <summary>Sets the one viewer.</summary>
        public void SetViewer(Viewer viewer) => SetViewers(MemoryMarshal.CreateReadOnlySpan(ref viewer, 1));

        /// <summary>Sets the viewers. An entity goes by the nearest, and with none every entity is in the band Off.</summary>
        public void SetViewers(ReadOnlySpan<Viewer> all)
        {
            Span<Frustum> made = all.Length <= 8 ? stackalloc Frustum[8] : new Frustum[all.Length];
            for (int i = 0; i < all.Length; i++)
            {
                made[i] = new Frustum(all[i]);
            }

            Array.Resize(ref viewers, all.Length);
            made.Slice(0, all.Length).CopyTo(viewers);
        }

        /// <summary>Returns the band that an entity is in.</summary>
        public DetailLevel LevelOf(Entity entity) => (DetailLevel)details[entity].Level;

        /// <summary>Returns how much an entity matters to the picture, from 3 at a viewer to 0 at the end of the band Low.</summary>
        public double SignificanceOf(Entity entity) => details[entity].Significance;

        /// <summary>Makes one entity draw another model wherever it would draw that of a band. Null undoes that.</summary>
        public void SwapModel(Entity entity, DetailLevel level, Model? model) =>
            (details[entity].Swapped ??= new ModelBatches?[(int)DetailLevel.Off + 1])[(int)level] = BatchesOf(model);

        /// <summary>
        /// Puts each entity in its band, calls the host of the actors, and fills the batches. Call it once a frame, after
        /// <see cref="Client.Update"/>.
        /// </summary>
        public void Update()
        {
            if (isUpdating || isDisposed)
            {
                throw new InvalidOperationException("The stage has been disposed, or Update was called from within Update.");
            }

            isUpdating = true;
            try
            {
                double now = client.Engine.Local.TotalSeconds;
                Grade(now);
                if (cast != null)
                {
                    Audition(cast);
                    cast.Update(now);
                }
                Pack();
            }
            finally
            {
                isUpdating = false;
            }
        }

        /// <summary>Disables and releases all actors, and stops keeping anything for the entities.</summary>
        public void Dispose()
        {
            if (isUpdating)
            {
                throw new InvalidOperationException("A stage cannot be disposed from within its Update.");
            }

            if (isDisposed)
            {
                return;
            }

            isDisposed = true;
            cast?.Close();
            details.Remove();
            trails?.Remove();
            ownFloats?.Remove();
        }

        internal ModelBatches? BatchesOf(Model? model)
        {
            if (model == null)
            {
                return null;
            }

            if (!batchesByModel.TryGetValue(model, out ModelBatches? made))
            {
                batchesByModel[model] = made = new ModelBatches(model, ModelTransform.FloatsIn(Space));
                batches = batches.Concat(made.All).ToArray();
                PrepareFor(model);
            }
            return made;
        }

        private void Grade(double now)
        {
            Span<Detail> all = details.Values;
            Traits[] traits = rows.Traits.Items;
            DrawnPose[] drawn = rows.Drawn.Items;
            foreach (Look look in looks)
            {
                look.Contest.Clear();
            }

            for (int row = 0; row < all.Length; row++)
            {
                ref Detail detail = ref all[row];
                if (!detail.IsKnown)
                {
                    detail.IsKnown = true;
                    detail.Look = looksByTemplate.GetValueOrDefault(rows.Entities.Items[row].Template.Name);
                }
                if (detail.Look is not Look look)
                {
                    continue;
                }

                if ((traits[row] & Traits.Placed) == 0)
                {
                    detail.Level = (byte)DetailLevel.Off;
                    continue;
                }
                double radius = (traits[row] & Traits.Shaped) == 0 ? look.Radius : look.Radius * Largest(rows.Scales.Items[row]);
                bool inView = Measure(drawn[row].Position, radius, out detail.Distance) | look.DistanceOnly;
                Place(row, ref detail, look, inView ? look.Seen : look.Unseen, now);
            }
        }

        /// Tells the cast of the entities whose bands have come to ask for an actor.
        private void Audition(ICast actors)
        {
            Span<Detail> all = details.Values;
            for (int row = 0; row < all.Length; row++)
            {
                ref Detail detail = ref all[row];
                if (!detail.IsCast && detail.Look?.Bands[detail.Level].Actor != null)
                {
                    actors.Admit(rows.Entities.Items[row].Entity, ref detail);
                }
            }
        }

        private static double Largest(in Vec3 scale) => Math.Max(Math.Abs(scale.X), Math.Max(Math.Abs(scale.Y), Math.Abs(scale.Z)));

        /// <summary>Returns whether any viewer has a sphere in view.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool Measure(in Vec3 position, double radius, out double distance)
        {
            bool inView = false;
            double least = double.PositiveInfinity;
            Frustum[] all = viewers;
            for (int i = 0; i < all.Length; i++)
            {
                Vec3 offset = position - all[i].Position;
                double square = offset.Dot(offset);
                least = square < least ? square : least;
                inView |= all[i].Touches(offset, radius);
            }
            distance = Math.Sqrt(least);
            return inView;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Place(int row, ref Detail detail, Look look, Ladder ladder, double now)
        {
            int had = detail.Level;
            int level = ladder.Place(detail.Distance, out double significance);
            if (level > had && look.Uses(had))
            {
                level = Linger(ref detail, ladder.Place(detail.Distance / look.Stretch, out _), now + look.HoldSeconds, now);
            }
            else
            {
                detail.LeaveAt = double.PositiveInfinity;
            }

            if (look.Bands[level].Max == 0)
            {
                detail.Level = (byte)level;
                detail.Significance = Ladder.Within(level, significance);
                return;
            }
            ladder.Place(detail.Distance / look.Stretch, out double favoured);
            look.Contest.Enter(
                look,
                level,
                new Contender { Row = row, Id = rows.Ids.Items[row], Had = had, Plain = significance, Favoured = favoured },
                details.Items);
        }

        /// <summary>
        /// Returns the band of an entity that has passed the end of its own, given the one that hysteresis alone would leave it in.
        /// </summary>
        private static int Linger(ref Detail detail, int level, double holdEnd, double now)
        {
            detail.LeaveAt = level <= detail.Level ? double.PositiveInfinity : Math.Min(detail.LeaveAt, holdEnd);
            if (now < detail.LeaveAt)
            {
                return detail.Level;
            }

            detail.LeaveAt = double.PositiveInfinity;
            return level;
        }
    }
}
