namespace Dunlin
{
    /// <summary>What has happened to an item.</summary>
    public enum ItemChange
    {
        /// <summary>It is new.</summary>
        Added,

        /// <summary>It has another value, or something within it has.</summary>
        Changed,

        /// <summary>It is gone.</summary>
        Removed,
    }

    /// <summary>
    /// A change to one item of a list, an array or a map. Made in order, such changes lead from the last update's value to the latest.
    /// </summary>
    public readonly struct ItemUpdate
    {
        internal ItemUpdate(string field, ItemChange change, int index, Value? key)
        {
            Field = field;
            Change = change;
            Index = index;
            Key = key;
        }

        /// <summary>
        /// The collection's name, such as "Slots", or "Bag.Slots" within a struct. Of nested collections it names the outermost.
        /// </summary>
        public string Field { get; }

        /// <summary>What has happened.</summary>
        public ItemChange Change { get; }

        /// <summary>The place in a list or an array, once the earlier changes have been made.</summary>
        public int Index { get; }

        /// <summary>The key in a map, which is valid only during the call. Otherwise it is null.</summary>
        public Value? Key { get; }
    }
}
