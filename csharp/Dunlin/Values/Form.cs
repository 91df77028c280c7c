using System;
using System.Collections.Generic;

namespace Dunlin.Values
{
    /// <summary>How a value travels: one row of the table in docs/reference/wire-values.md, with its keys.</summary>
    internal sealed class Form : INamed
    {
        public string Name { get; set; } = "";

        public string[] FormerNames { get; set; } = Array.Empty<string>();

        public ValueKind Kind { get; set; }

        /// <summary>It is null for what is not a number, a flag, an enum or an entity.</summary>
        public NumberCode? Code { get; set; }

        /// <summary>The bits of each part of a rotation.</summary>
        public int Bits { get; set; }

        /// <summary>The most bytes or items.</summary>
        public int Length { get; set; }

        public string[] Names { get; set; } = Array.Empty<string>();

        public Dictionary<string, int> IndexByName { get; set; } = null!;

        public bool IsTextEnum { get; set; }

        /// <summary>The form of a collection's items.</summary>
        public Form? Item { get; set; }

        public Form[] Fields { get; set; } = Array.Empty<Form>();

        public string? Default { get; set; }

        /// <summary>The audience and the band of a component's field, as one text.</summary>
        public string Scope { get; set; } = "";

        /// <summary>The description without names or scopes. Two values with the same one are encoded alike.</summary>
        public string Signature { get; set; } = "";

        public double LeastBits { get; set; }

        public double MostBits { get; set; }

        /// <summary>How many Value objects an empty one of this form takes.</summary>
        public double LeastNodes { get; set; } = 1;

        /// <summary>About how many bytes it takes within a generated struct.</summary>
        public int InlineBytes { get; set; } = 8;

        public bool HoldsCollection { get; set; }

        public bool HasOneSize { get; set; }

        /// <summary>Whether it has one size, at which any bits are a value.</summary>
        public bool IsPlain { get; set; }

        public Form? Field(string name) => FieldIndex(name) is int index and >= 0 ? Fields[index] : null;

        public int FieldIndex(string name)
        {
            for (int i = 0; i < Fields.Length; i++)
            {
                if (Fields[i].Name == name)
                {
                    return i;
                }
            }
            return -1;
        }
    }

    /// <summary>A type or a field, which two schemas pair by its names.</summary>
    internal interface INamed
    {
        string Name { get; }

        string[] FormerNames { get; }
    }
}
