using System;

namespace Dunlin
{
    /// <summary>How near an entity counts as being.</summary>
    public enum DetailLevel
    {
        /// <summary>The nearest band, where significance falls from 3 to 2.</summary>
        High,

        /// <summary>The next, where it falls to 1.</summary>
        Medium,

        /// <summary>The last with an end, where it falls to 0.</summary>
        Low,

        /// <summary>All that lies beyond.</summary>
        Off,
    }

    /// <summary>Says how far a band of distance reaches, and what it shows: an actor, a model or, with neither, nothing.</summary>
    public struct DetailBand
    {
        /// <summary>The distance at which it ends. Zero leaves the band out.</summary>
        public double To { get; set; }

        /// <summary>
        /// Where it ends for entities that are out of view. Zero means <see cref="To"/>, or a later band's if that is nearer.
        /// </summary>
        public double Unseen { get; set; }

        /// <summary>
        /// How many entities of the look it holds. The least significant of the others move to the next band. Zero means no limit.
        /// </summary>
        public int Max { get; set; }

        /// <summary>The kind of actor to ask the host for. Between bands that name the same kind, an entity keeps its actor.</summary>
        public string? Actor { get; set; }

        /// <summary>Whether to enable the actor in its light form.</summary>
        public bool Light { get; set; }

        /// <summary>
        /// What to draw instances of. Beside an actor it stands in while there is none, and if it is null there, another band lends its
        /// own.
        /// </summary>
        public Model? Model { get; set; }
    }

    /// <summary>All that decides how the entities of a look are shown. It is copied when it is set.</summary>
    public sealed class LookStyle
    {
        /// <summary>The nearest band.</summary>
        public DetailBand High { get; set; }

        /// <summary>The second band.</summary>
        public DetailBand Medium { get; set; }

        /// <summary>The third band.</summary>
        public DetailBand Low { get; set; }

        /// <summary>This band has no end, so only what it shows can be set.</summary>
        public DetailBand Off { get; set; }

        /// <summary>The share of a band's distance by which an entity has to pass its end before it drops to a farther one.</summary>
        public double Hysteresis { get; set; } = 0.1;

        /// <summary>How long it then has to stay out. Moving to a nearer band never waits.</summary>
        public TimeSpan Hold { get; set; } = TimeSpan.FromSeconds(1);

        /// <summary>The radius of a sphere round an entity's position that holds its picture, at a scale of 1.</summary>
        public double Radius { get; set; }

        /// <summary>Whether all entities count as in view.</summary>
        public bool DistanceOnly { get; set; }
    }
}
