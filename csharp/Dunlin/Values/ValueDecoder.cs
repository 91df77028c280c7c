using System;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>Reads values in the server's forms, and converts them to the client's.</summary>
    internal sealed class ValueDecoder
    {
        private readonly Allowance allowance;
        private readonly Value text = new(new Form { Kind = ValueKind.Text });
        private bool clamped;
        private double grown;

        public ValueDecoder(Allowance allowance)
        {
            this.allowance = allowance;
        }

        /// <summary>How many values have not fitted the client's types.</summary>
        public long Clamped { get; private set; }

        /// <summary>Starts on a value, whose fields may come by several calls.</summary>
        public void Begin()
        {
            grown = 0;
        }

        /// <summary>Ends a value. If the client keeps it, the memory by which it has grown counts against the limit from now on.</summary>
        public void End(bool kept)
        {
            if (kept)
            {
                allowance.Charge(grown);
            }
        }

        /// <summary>Passes over a value. It checks the lengths, but not what lies within them.</summary>
        public static void Skip(BitReader reader, Form form)
        {
            if (form.HasOneSize)
            {
                reader.Skip((long)form.LeastBits);
            }
            else if (form.Code != null)
            {
                form.Code.Read(reader);
            }
            else if (form.Item is Form item)
            {
                int count = CountOf(reader, form);
                if (item.HasOneSize)
                {
                    reader.Skip(count * (long)item.LeastBits);
                }

                for (int i = 0; i < count && !item.HasOneSize; i++)
                {
                    Skip(reader, item);
                }
            }
            else if (form.Kind == ValueKind.Struct)
            {
                foreach (Form field in form.Fields)
                {
                    Skip(reader, field);
                }
            }
            else if (form.Kind == ValueKind.Text || reader.Flag())
            {
                reader.Skip(8L * reader.BlobSize(form.Length));
            }
        }

        /// <summary>Passes over a value, and checks all of it that the client has a use for. Without a pairing, that is none.</summary>
        public void Check(BitReader reader, Form form, Pairing? pairing)
        {
            if (pairing == null || form.IsPlain || form.Item is { IsPlain: true })
            {
                Skip(reader, form);
            }
            else if (form.Code != null)
            {
                form.Code.Read(reader);
            }
            else if (form.Kind == ValueKind.Rotation)
            {
                RotationCode.Read(reader, form.Bits);
            }
            else if (form.Item != null)
            {
                for (int left = CountOf(reader, form); left > 0; left--)
                {
                    Check(reader, form.Item, pairing.Item);
                }
            }
            else if (form.Kind == ValueKind.Struct)
            {
                for (int i = 0; i < form.Fields.Length; i++)
                {
                    Check(reader, form.Fields[i], pairing.Fields[i]);
                }
            }
            else
            {
                ReadBlob(reader, form, text);
            }
        }

        public void Read(BitReader reader, Pairing pairing, Value into)
        {
            Form served = pairing.Served;
            if (served.Kind == ValueKind.Struct)
            {
                FillLacking(pairing, into);
                for (int i = 0; i < served.Fields.Length; i++)
                {
                    ReadField(reader, pairing, i, into);
                }
            }
            else if (served.Item != null)
            {
                ReadItems(reader, pairing, into);
            }
            else
            {
                clamped = false;
                ReadScalar(reader, pairing, into);
                Clamped += clamped ? 1 : 0;
            }
        }

        /// <summary>Reads one of the server's fields of a struct.</summary>
        public void ReadField(BitReader reader, Pairing pairing, int index, Value into)
        {
            if (pairing.Fields[index] is Pairing field)
            {
                Read(reader, field, into[field.OwnIndex]);
            }
            else
            {
                Skip(reader, pairing.Served.Fields[index]);
            }
        }

        public static void FillLacking(Pairing pairing, Value into)
        {
            foreach (int index in pairing.Lacking)
            {
                into[index].SetDefault();
            }
        }

        private static int CountOf(BitReader reader, Form form)
        {
            int count = form.Kind == ValueKind.Array ? form.Length : (int)reader.Unsigned(3, form.Length, "a collection is too long");
            Fault.Unless(count * form.Item!.LeastBits <= reader.Left, "the data ends inside a field");
            return count;
        }

        private void ReadItems(BitReader reader, Pairing pairing, Value into)
        {
            Pairing item = pairing.Item!;
            int count = CountOf(reader, pairing.Served);
            bool isArray = into.Kind == ValueKind.Array;
            int room = isArray ? pairing.Own.Length : count;
            Grow(Math.Max(0, room - into.Made) * item.Own.LeastNodes * Value.Size);
            into.Count = room;
            int held = 0;
            for (int i = 0; i < count; i++)
            {
                if (i >= room)
                {
                    Skip(reader, item.Served);
                }
                else if (into.Kind != ValueKind.Map)
                {
                    Read(reader, item, into[held++]);
                }
                else if (ReadEntry(reader, item, into[held]))
                {
                    held++;
                }
            }
            Clamped += count > room ? 1 : 0;
            if (!isArray)
            {
                into.Count = held;
            }

            for (int i = held; i < into.Count; i++)
            {
                into[i].SetDefault();
            }

            if (into.Kind == ValueKind.Map)
            {
                into.SortByKey();
            }
        }

        /// <summary>Returns whether the client can hold the key.</summary>
        private bool ReadEntry(BitReader reader, Pairing entry, Value into)
        {
            long before = Clamped;
            ReadField(reader, entry, 0, into);
            if (Clamped != before)
            {
                Skip(reader, entry.Served.Fields[1]);
                return false;
            }
            ReadField(reader, entry, 1, into);
            return true;
        }

        private void ReadScalar(BitReader reader, Pairing pairing, Value into)
        {
            Form served = pairing.Served;
            Form own = pairing.Own;
            if (served.Kind == ValueKind.Rotation)
            {
                into.Rotation = RotationCode.Read(reader, served.Bits);
            }
            else if (served.Code == null && own.Kind == ValueKind.Enum)
            {
                ReadBlob(reader, served, text);
                SetName(into, text.AsText());
            }
            else if (served.Code == null)
            {
                int capacity = into.BlobCapacity;
                ReadBlob(reader, served, into);
                Grow(into.BlobCapacity - capacity);
            }
            else if (served != own && served.Kind == ValueKind.Enum && own.Kind is ValueKind.Enum or ValueKind.Text)
            {
                SetName(into, served.Names[served.Code.Read(reader).Low]);
            }
            else
            {
                into.Number = own.Code!.Hold(served.Code.Read(reader), ref clamped);
            }
        }

        private void SetName(Value into, string name)
        {
            if (into.Kind == ValueKind.Text)
            {
                into.SetServedText(name);
                return;
            }
            clamped = !into.Form.IndexByName.TryGetValue(name, out int index);
            into.Number = Number.Of(index);
        }

        private static void ReadBlob(BitReader reader, Form form, Value into)
        {
            bool present = form.Kind == ValueKind.Text || reader.Flag();
            reader.Fill(into.ResizeBlob(present ? reader.BlobSize(form.Length) : 0));
            into.Number = Number.Of(form.Kind == ValueKind.Bytes && present ? 1 : 0);
            if (form.Kind == ValueKind.Text)
            {
                Utf8.Check(into.Blob);
            }
        }

        private void Grow(double bytes)
        {
            grown += bytes;
            allowance.Require(grown);
        }
    }
}
