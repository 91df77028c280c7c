using System;
using System.Runtime.CompilerServices;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>
    /// One of a client's entities. It stays the same while rows move, so it can be kept, and can be a dictionary's key.
    /// The default is no entity. Once <see cref="Exists"/> is false, the other members throw, except <see cref="Id"/> and
    /// <see cref="Row"/>.
    /// </summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        private readonly Held? held;
        private readonly int generation;

        internal Entity(Held held)
        {
            this.held = held;
            generation = held.Generation;
        }

        /// <summary>Whether it has a row. That is so until it has been removed, and has finished lingering.</summary>
        public bool Exists => Live != null;

        /// <summary>The number by which the server and all clients know it. It is 0 for one that lingers or does not exist.</summary>
        public uint Id => Live?.Id ?? 0;

        /// <summary>Its place in the columns until the next update, or −1 if it does not exist.</summary>
        public int Row => Live?.Row ?? -1;

        /// <summary>The name of the server's template that it was spawned from.</summary>
        public string Template => Self.Template.Name;

        /// <summary>Whether it has a position. If not, its poses are zero.</summary>
        public bool IsPlaced => Self.Has(Traits.Placed);

        /// <summary>Where to draw it.</summary>
        public DrawnPose Drawn => Self.Drawn;

        /// <summary>The rotation to draw, which is applied before the heading.</summary>
        public Quat DrawnRotation => Self.DrawnRotation;

        /// <summary>The scale to draw.</summary>
        public Vec3 DrawnScale => Self.DrawnScale;

        /// <summary>Its pose by the latest news, without smoothing.</summary>
        public Placement TruePose => Self.Truth;

        /// <summary>Its rotation by the latest news, without smoothing.</summary>
        public Quat TrueRotation => Self.HasRotation ? Self.Rotation : Quat.Identity;

        /// <summary>The leg that it is on. For a rider, that is in its parent's frame.</summary>
        public Leg Leg => Self.Leg;

        /// <summary>The entity that it rides on, if any.</summary>
        public Entity Parent => Self.Has(Traits.Riding) ? Self.Ride!.Parent : default;

        /// <summary>The network band of its motion, from 0 for the nearest.</summary>
        public int Band => Self.Band;

        /// <summary>The game's time at which it was destroyed, if it lingers.</summary>
        public double? GoneAt => Self.GoneAt;

        internal Held? Live => held != null && held.Generation == generation ? held : null;

        /// <summary>It is null unless the entity has a pose.</summary>
        internal Held? Placed => Live is Held live && live.Has(Traits.Placed) ? live : null;

        /// <summary>Whether it is the default, and not one that has gone.</summary>
        internal bool IsNone => held == null;

        internal Held Self => Live ?? throw new InvalidOperationException("The entity does not exist, or no longer does.");

        /// <summary>Says whether two are the same entity.</summary>
        public static bool operator ==(Entity a, Entity b) => a.Equals(b);

        /// <summary>Says whether two are different entities.</summary>
        public static bool operator !=(Entity a, Entity b) => !a.Equals(b);

        /// <inheritdoc/>
        public bool Equals(Entity other) => held == other.held && generation == other.generation;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Entity other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => RuntimeHelpers.GetHashCode(held) ^ generation;

        /// <inheritdoc/>
        public override string ToString() => Exists ? $"entity {Id}" : "no entity";

        internal int RowIn(Rows rows) => Self.Rows == rows ? held!.Row : throw new ArgumentException("The entity is another client's.");
    }
}
