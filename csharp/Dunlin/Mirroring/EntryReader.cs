using System;
using Dunlin.Internal;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>Hears of the changes that entries make to one entity.</summary>
    internal interface IEntryListener
    {
        void Changing(SchemaType type);

        void Changed(SchemaType type);
    }

    /// <summary>Applies the entries of docs/reference/wire-frames.md to encoded parts, and keeps the parcel.</summary>
    internal sealed class EntryReader
    {
        private const int MostParcelBytes = 16 << 20;
        private readonly PartLayout layout;
        private readonly ValueDecoder decoder;
        private readonly Allowance allowance;
        private readonly BitWriter parcel = new();
        private readonly BitWriter result = new();
        private readonly BitReader parcelReader = new();
        private readonly BitReader old = new();
        private int parcelCharge;

        public EntryReader(World world)
        {
            layout = world.Layout!;
            decoder = world.Converter.Decoder;
            allowance = world.Allowance;
        }

        private enum Op
        {
            Set,
            Patch,
            Drop,
            Conceal,
            Edit,
            Parcelled,
        }

        public void ReadPiece(BitReader frame)
        {
            if (frame.Flag())
            {
                parcel.Clear();
            }

            int size = frame.BlobSize(MostParcelBytes - parcel.ByteCount);
            int growth = Math.Max(0, parcel.ByteCount + size - parcelCharge);
            allowance.Charge(growth);
            parcelCharge += growth;
            parcel.Copy(frame, 8L * size);
        }

        /// <summary>Reads one of a template's defaults.</summary>
        public void ReadDefault(BitReader frame, PartSet set, ref int last)
        {
            (int number, Op op, BitReader source) = ReadHead(frame);
            Fault.Unless(
                op == Op.Set && layout[number].Scope == 0 && number > last,
                "a template's default is not a plain part in its turn");
            last = number;
            if (layout[number].IsKept)
            {
                Write(set, number, ulong.MaxValue, source);
            }
            else
            {
                Pass(layout[number], op, source);
            }
        }

        public void ReadEntry(BitReader frame, PartSet set, IEntryListener listener)
        {
            (int number, Op op, BitReader source) = ReadHead(frame);
            Part part = layout[number];
            if (op == Op.Conceal)
            {
                Conceal(set, part.Scope, listener);
                return;
            }
            int index = set.Find(number);
            if (op == Op.Drop && index < 0)
            {
                return;
            }

            Fault.Unless(op != Op.Edit || part.IsEditable, "an edit is of a part that has no collection");
            if (!part.IsKept)
            {
                Pass(part, op, source);
                return;
            }
            Fault.Unless(op == Op.Set || !part.IsEditable || index >= 0, "a change is to a part that the entity lacks");
            listener.Changing(part.Type);
            if (op == Op.Drop)
            {
                set.RemoveAt(index);
            }
            else if (op == Op.Edit)
            {
                Edit(set, index, source);
            }
            else
            {
                Write(set, number, op == Op.Set ? ulong.MaxValue : source.Bits(part.Fields.Length), source);
            }

            listener.Changed(part.Type);
        }

        /// <summary>Passes over an entry for a component that the client lacks.</summary>
        private void Pass(Part part, Op op, BitReader source)
        {
            int start = source.Position;
            ulong given = op == Op.Patch ? source.Bits(part.Fields.Length) : op == Op.Set ? ulong.MaxValue : 0;
            for (int i = 0; i < part.Forms.Length; i++)
            {
                if ((given >> i & 1) != 0)
                {
                    ValueDecoder.Skip(source, part.Forms[i]);
                }
            }
            for (bool more = op == Op.Edit; more; more = source.Flag())
            {
                source.Skip(ReadSplice(source).Size);
            }

            allowance.Rework((source.Position - start) / 8);
        }

        /// <summary>Reads one up to its data.</summary>
        private static (long Kept, long Size, long Removed) ReadSplice(BitReader source)
        {
            const string PastTheEnd = "a splice is past the end of its part";
            long kept = source.Unsigned(6, int.MaxValue, PastTheEnd);
            long size = source.Unsigned(4, source.Left, PastTheEnd);
            long removed = size + source.Signed(0, int.MaxValue, PastTheEnd);
            Fault.Unless(removed >= 0, PastTheEnd);
            return (kept, size, removed);
        }

        private (int Number, Op Op, BitReader Source) ReadHead(BitReader frame)
        {
            const string UnknownOp = "an entry has no known op";
            int number = frame.Small(layout.NumberBits);
            Fault.Unless(number < layout.Count, "an entry is for no known part");
            var op = (Op)frame.Unsigned(0, (long)Op.Parcelled, UnknownOp);
            if (op != Op.Parcelled)
            {
                return (number, op, frame);
            }

            op = (Op)frame.Unsigned(0, (long)Op.Edit, UnknownOp);
            Fault.Unless(op is Op.Set or Op.Patch or Op.Edit, UnknownOp);
            parcelReader.Open(parcel).Skip(8 * frame.Unsigned(8, parcel.ByteCount, "an offset is past the parcel's end"));
            return (number, op, parcelReader);
        }

        /// <summary>Takes some of a part's fields from a source, and keeps the others.</summary>
        private void Write(PartSet set, int number, ulong given, BitReader source)
        {
            Part part = layout[number];
            int index = given == ulong.MaxValue ? -1 : set.Find(number);
            ulong missing = index < 0 ? ulong.MaxValue : set[index].Missing;
            if (index >= 0)
            {
                set.Open(index, old);
            }

            result.Clear();
            for (int i = 0; i < part.Forms.Length; i++)
            {
                bool isGiven = (given >> i & 1) != 0;
                bool wasThere = (missing >> i & 1) == 0;
                if (isGiven && wasThere)
                {
                    ValueDecoder.Skip(old, part.Forms[i]);
                }

                if (isGiven)
                {
                    CopyField(source, part.Forms[i], part.Pairings[i]);
                }
                else if (wasThere)
                {
                    CopyField(old, part.Forms[i], null);
                }
            }
            Store(set, number, missing & ~given);
        }

        private void CopyField(BitReader from, Form form, Pairing? pairing)
        {
            int start = from.Position;
            decoder.Check(from, form, pairing);
            int size = from.Position - start;
            from.Position = start;
            result.Copy(from, size);
        }

        private void Edit(PartSet set, int index, BitReader source)
        {
            set.Open(index, old);
            result.Clear();
            int start = source.Position;
            do
            {
                (long kept, long size, long removed) = ReadSplice(source);
                result.Copy(old, kept);
                old.Skip(removed);
                result.Copy(source, size);
            } while (source.Flag());
            allowance.Rework((source.Position - start) / 8);
            result.Copy(old, old.Left);
            old.Open(result);
            Part part = layout[set[index].Number];
            for (int i = 0; i < part.Forms.Length; i++)
            {
                decoder.Check(old, part.Forms[i], part.Pairings[i]);
            }

            Fault.Unless(old.Left == 0, "an edit leaves bits to spare");
            Store(set, set[index].Number, 0);
        }

        private void Store(PartSet set, int number, ulong missing)
        {
            allowance.Rework(result.ByteCount);
            set.Set(number, result.Written, result.Length, missing);
        }

        private void Conceal(PartSet set, int scope, IEntryListener listener)
        {
            allowance.Rework(set.Count);
            for (int index = 0; index < set.Count;)
            {
                Part part = layout[set[index].Number];
                if (part.Scope != scope)
                {
                    index++;
                    continue;
                }
                listener.Changing(part.Type);
                set.RemoveAt(index);
                listener.Changed(part.Type);
            }
        }
    }
}
