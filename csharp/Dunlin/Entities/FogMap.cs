using System;
using System.Linq;
using Dunlin.Values;

namespace Dunlin
{
    /// <summary>
    /// What the player's teams have explored and have in sight. It has no cells until the server has sent some, which needs fog.Tiles in
    /// its schema.
    /// </summary>
    public sealed class FogMap
    {
        /// <summary>The value of a cell that has never been in sight.</summary>
        public const byte Unexplored = 0;

        /// <summary>The value of a cell that has been in sight.</summary>
        public const byte Explored = 128;

        /// <summary>The value of a cell that is in sight.</summary>
        public const byte InSight = 255;

        internal const string TileName = "FogTile";
        private const int TileSide = 32;
        private const int MostSide = 2048;
        private const int MostTileBits = 20_000;
        private const int MostTileFields = 32;
        private static readonly string[] NumberFields = { "Left", "Bottom", "CellSize", "Width", "Height", "Column", "Row" };
        private static readonly string[] RunFields = { "Sight", "Explored" };
        private byte[] cells = Array.Empty<byte>();

        internal FogMap()
        {
        }

        /// <summary>The corner with the least coordinates.</summary>
        public Vec2 Min { get; private set; }

        /// <summary>The side of a cell.</summary>
        public double CellSize { get; private set; }

        /// <summary>The number of cells along X.</summary>
        public int Width { get; private set; }

        /// <summary>The number of cells along Y.</summary>
        public int Height { get; private set; }

        /// <summary>The cells, row by row from the least Y. They do for a texture of one byte a pixel as they are.</summary>
        public ReadOnlySpan<byte> Cells => cells.AsSpan(0, Width * Height);

        /// <summary>It rises whenever the cells may have changed, so upload them only then.</summary>
        public long Version { get; private set; }

        /// <summary>Returns the value of the cell at a place. Off the map, that is <see cref="Unexplored"/>.</summary>
        public byte At(Vec2 place)
        {
            double x = Math.Floor((place.X - Min.X) / CellSize);
            double y = Math.Floor((place.Y - Min.Y) / CellSize);
            return x >= 0 && y >= 0 && x < Width && y < Height ? cells[(int)y * Width + (int)x] : Unexplored;
        }

        /// <summary>Says whether a type has the fields of a tile. A game may have given the name to something else.</summary>
        internal static bool IsTile(Form form) =>
            form.MostBits <= MostTileBits && form.LeastNodes <= MostTileFields &&
            NumberFields.All(name => form.Field(name)?.Code != null) &&
            RunFields.All(name => form.Field(name)?.Item?.Code != null);

        internal void Clear()
        {
            Width = 0;
            Height = 0;
            Version++;
        }

        internal void Add(Value tile)
        {
            if (Width * Height == 0)
            {
                Min = new Vec2(tile["Left"].AsDouble(), tile["Bottom"].AsDouble());
                CellSize = tile["CellSize"].AsDouble();
                Width = Math.Clamp(tile["Width"].AsInt32(), 0, MostSide);
                Height = Math.Clamp(tile["Height"].AsInt32(), 0, MostSide);
                if (cells.Length < Width * Height)
                {
                    cells = new byte[Width * Height];
                }

                Array.Clear(cells, 0, Width * Height);
            }
            int left = TileSide * Math.Clamp(tile["Column"].AsInt32(), 0, MostSide);
            int bottom = TileSide * Math.Clamp(tile["Row"].AsInt32(), 0, MostSide);
            Paint(tile["Explored"], left, bottom, Explored);
            Paint(tile["Sight"], left, bottom, InSight);
        }

        private void Paint(Value runs, int left, int bottom, byte shade)
        {
            const int TileCells = TileSide * TileSide;
            int next = 0;
            int cell = 0;
            for (bool set = false; cell < TileCells; set = !set)
            {
                int length = next < runs.Count ? (byte)runs[next++].AsInt32() : -1;
                if (length >= 128)
                {
                    length = length - 128 + (next < runs.Count ? (byte)runs[next++].AsInt32() << 7 : 0);
                }

                int end = length < 0 ? TileCells : Math.Min(cell + length, TileCells);
                for (int i = cell; set && i < end; i++)
                {
                    int row = i / TileSide;
                    int x = left + (row % 2 == 0 ? i % TileSide : TileSide - 1 - i % TileSide);
                    int y = bottom + row;
                    if (x < Width && y < Height)
                    {
                        cells[y * Width + x] = Math.Max(cells[y * Width + x], shade);
                    }
                }
                cell = end;
            }
        }
    }
}
