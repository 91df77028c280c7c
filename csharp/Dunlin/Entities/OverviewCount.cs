namespace Dunlin
{
    /// <summary>How many entities of one team are in one square of the ground.</summary>
    public readonly struct OverviewCount
    {
        internal OverviewCount(Vec2 min, double side, int? team, int count)
        {
            Min = min;
            Side = side;
            Team = team;
            Count = count;
        }

        /// <summary>The square's corner with the least coordinates.</summary>
        public Vec2 Min { get; }

        /// <summary>The length of the square's side.</summary>
        public double Side { get; }

        /// <summary>The team, or null for entities that have none.</summary>
        public int? Team { get; }

        /// <summary>The number of entities.</summary>
        public int Count { get; }
    }
}
