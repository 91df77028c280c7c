namespace Dunlin.Values
{
    /// <summary>Says about how much memory a value takes as a generated struct.</summary>
    internal static class Footprint
    {
        private const int ListBytes = 56;
        private const int BlobBytes = 24;
        private const int MapItemBytes = 16;

        /// <summary>Returns the size of all that the struct refers to. That of the struct itself is in its form.</summary>
        public static double Beyond(Value value)
        {
            if (value.Kind is ValueKind.Text or ValueKind.Bytes)
            {
                return BlobBytes + 2.0 * value.Blob.Count;
            }

            double bytes = 0;
            if (value.Form.Item is Form item)
            {
                bytes = ListBytes + (double)value.Count * (item.InlineBytes + (value.Kind == ValueKind.Map ? MapItemBytes : 0));
                if (item.Code != null)
                {
                    return bytes;
                }
            }
            foreach (Value part in value)
            {
                bytes += Beyond(part);
            }

            return bytes;
        }
    }
}
