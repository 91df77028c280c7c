namespace Dunlin.Internal
{
    /// <summary>A column that is filled from a component.</summary>
    internal interface IComponentColumn
    {
        /// <summary>Takes null if the entity lacks the component.</summary>
        void Store(int row, Value? value);
    }
}
