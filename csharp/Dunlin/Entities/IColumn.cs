namespace Dunlin.Internal
{
    /// <summary>What the rows need of a column, whatever it holds.</summary>
    internal interface IColumn
    {
        int BytesPerRow { get; }

        void Grow(int capacity);

        /// <summary>Fills a row with the last one's value, and resets that.</summary>
        void TakeLast(int row, int last);
    }
}
