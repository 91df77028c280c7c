namespace Dunlin
{
    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind
    {
        /// <summary>True or false.</summary>
        Flag,

        /// <summary>An integer.</summary>
        Whole,

        /// <summary>A float or an angle.</summary>
        Real,

        /// <summary>One of some names, which is also a number: its place among them.</summary>
        Enum,

        /// <summary>The id of an entity, or 0.</summary>
        Entity,

        /// <summary>A rotation.</summary>
        Rotation,

        /// <summary>A string.</summary>
        Text,

        /// <summary>Bytes in the game's own encoding, or null.</summary>
        Bytes,

        /// <summary>Any number of items, up to a limit.</summary>
        List,

        /// <summary>A fixed number of items.</summary>
        Array,

        /// <summary>Items that are each a struct of a Key and a Value.</summary>
        Map,

        /// <summary>Named fields. A vector has the fields X, Y and, in three dimensions, Z.</summary>
        Struct,
    }
}
