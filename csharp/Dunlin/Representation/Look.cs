using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>A style that some templates share, together with its caps. <see cref="Stage.AddLook"/> makes one.</summary>
    public sealed class Look
    {
        private const int Levels = 4;
        private const int Off = (int)DetailLevel.Off;
        private readonly Stage stage;

        internal Look(Stage stage, LookStyle style)
        {
            this.stage = stage;
            SetStyle(style);
        }

        internal DetailBand[] Bands { get; private set; } = null!;

        internal Ladder Seen { get; private set; } = null!;

        internal Ladder Unseen { get; private set; } = null!;

        /// <summary>These go by the level, and say which level's model it draws.</summary>
        internal int[] Lenders { get; } = new int[Levels];

        internal ModelBatches?[] Batches { get; } = new ModelBatches?[Levels];

        internal Contest Contest { get; } = new();

        /// <summary>The factor by which hysteresis lengthens a band for those in it.</summary>
        internal double Stretch { get; private set; }

        internal double HoldSeconds { get; private set; }

        internal double Radius { get; private set; }

        internal bool DistanceOnly { get; private set; }

        /// <summary>Changes the style for all entities of the look.</summary>
        /// <exception cref="ArgumentException">It makes no sense, and the style stays as it was.</exception>
        public void SetStyle(LookStyle style)
        {
            DetailBand[] bands = { style.High, style.Medium, style.Low, style.Off };
            Check(style, bands);
            Bands = bands;
            Stretch = 1 + style.Hysteresis;
            HoldSeconds = style.Hold.TotalSeconds;
            Radius = style.Radius;
            DistanceOnly = style.DistanceOnly;
            double[] unseenEnds = new double[Off];
            double limit = double.PositiveInfinity;
            for (int level = Off - 1; level >= 0; level--)
            {
                if (Uses(level))
                {
                    unseenEnds[level] = limit = Math.Min(limit, bands[level].Unseen > 0 ? bands[level].Unseen : bands[level].To);
                }
            }
            Seen = new Ladder(bands.Take(Off).Select(band => band.To).ToArray());
            Unseen = new Ladder(unseenEnds);
            for (int level = 0; level < Levels; level++)
            {
                Lenders[level] = FindLender(level);
                Batches[level] = stage.BatchesOf(bands[level].Model);
            }
        }

        internal bool Uses(int level) => level == Off || Bands[level].To > 0;

        private static void Check(LookStyle style, DetailBand[] bands)
        {
            if (!(style.Hysteresis >= 0 && style.Radius >= 0 && double.IsFinite(style.Hysteresis + style.Radius)) ||
                style.Hold < TimeSpan.Zero)
            {
                throw new ArgumentException("A style's Hysteresis, Hold and Radius must be finite and not negative.", nameof(style));
            }
            DetailBand nearer = default;
            for (int level = 0; level < Levels; level++)
            {
                if (FaultOf(bands[level], nearer, level == Off) is string fault)
                {
                    throw new ArgumentException($"The band {(DetailLevel)level}: {fault}.", nameof(style));
                }

                nearer = new DetailBand
                {
                    To = Math.Max(nearer.To, bands[level].To),
                    Unseen = Math.Max(nearer.Unseen, bands[level].Unseen),
                };
            }
        }

        private static string? FaultOf(in DetailBand band, in DetailBand nearer, bool isOff) => band switch
        {
            _ when isOff && (band.To != 0 || band.Unseen != 0 || band.Max != 0) => "it has no end, so To, Unseen and Max must be zero",
            { To: 0 } when !isOff && (band.Actor != null || band.Model != null || band.Max != 0) =>
                "To is zero, so no entity would get there",
            { To: not 0 } when !(band.To > nearer.To && double.IsFinite(band.To)) =>
                "To must be finite, positive and beyond that of the band before",
            { Unseen: not 0 } when !(band.Unseen >= nearer.Unseen && band.Unseen <= band.To) =>
                "Unseen must be positive, at most To, and at least that of the band before",
            { Max: < 0 } => "Max must not be negative",
            { Light: true, Actor: null } => "Light needs an Actor",
            _ => null,
        };

        /// <summary>It looks outwards first, since the models there are the cheaper ones.</summary>
        private int FindLender(int level)
        {
            IEnumerable<int> outwards = Enumerable.Range(level, Levels - level);
            IEnumerable<int> inwards = Enumerable.Range(0, level).Reverse();
            return Bands[level].Actor == null
                ? level
                : outwards.Concat(inwards).Where(other => Bands[other].Model != null).Append(level).First();
        }
    }
}
