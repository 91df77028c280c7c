using System.Collections.Generic;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>Writes values of the client's forms in the server's, and brings them within its ranges.</summary>
    internal sealed class ValueEncoder
    {
        private readonly Dictionary<Form, Value> scalarDefaults = new();
        private readonly BitWriter trial = new();
        private readonly Value name = new(new Form { Kind = ValueKind.Text });
        private Pairing? firstClamped;
        private Value? firstClampedValue;

        /// <summary>
        /// Whether a number counts as in range if it is past a bound by no more than a float's rounding, as a stick's may be.
        /// </summary>
        public bool Forgives { get; set; }

        /// <summary>How many parts of the last value were out of range.</summary>
        public int Clamped { get; private set; }

        /// <summary>Says what the first of them was.</summary>
        public string Complaint => firstClampedValue!.Kind switch
        {
            ValueKind.Text or ValueKind.Bytes =>
                $"{firstClamped!.Path} has {firstClampedValue.Blob.Count} bytes, but may have {firstClamped.Served.Length}.",
            >= ValueKind.List => $"{firstClamped!.Path} has {firstClampedValue.Count} items, but may have {firstClamped.Served.Length}.",
            ValueKind.Rotation => $"{firstClamped!.Path} is not finite.",
            _ => $"{firstClamped!.Path} is {firstClampedValue.Number}, but must be {firstClamped.Served.Code!.Range}.",
        };

        public void Encode(BitWriter writer, Pairing pairing, Value value)
        {
            Clamped = 0;
            Write(writer, pairing, value);
        }

        private void Write(BitWriter writer, Pairing pairing, Value value)
        {
            Form served = pairing.Served;
            if (served.Kind == ValueKind.Struct)
            {
                for (int i = 0; i < served.Fields.Length; i++)
                {
                    if (pairing.Fields[i] is Pairing field)
                    {
                        Write(writer, field, value[field.OwnIndex]);
                    }
                    else
                    {
                        WriteDefault(writer, served.Fields[i]);
                    }
                }
            }
            else if (served.Item != null)
            {
                WriteItems(writer, pairing, value);
            }
            else if (!WriteScalar(writer, served, value))
            {
                NoteClamped(pairing, value);
            }
        }

        private void WriteItems(BitWriter writer, Pairing pairing, Value value)
        {
            Form served = pairing.Served;
            Pairing item = pairing.Item!;
            bool isMap = served.Kind == ValueKind.Map;
            if (isMap)
            {
                value.SortByKey();
            }

            int count = 0;
            for (int i = 0; i < value.Count && count < served.Length; i++)
            {
                count += !isMap || KeyFits(item, value[i]) ? 1 : 0;
            }

            if (count < value.Count)
            {
                NoteClamped(pairing, value);
            }

            if (served.Kind != ValueKind.Array)
            {
                writer.Unsigned((ulong)count, 3);
            }

            for (int i = 0, written = 0; written < count; i++)
            {
                if (isMap && !KeyFits(item, value[i]))
                {
                    continue;
                }

                Write(writer, item, value[i]);
                written++;
            }
            for (int i = count; served.Kind == ValueKind.Array && i < served.Length; i++)
            {
                WriteDefault(writer, item.Served);
            }
        }

        private bool KeyFits(Pairing entry, Value value) => WriteScalar(trial.Clear(), entry.Served.Fields[0], value[0]);

        /// <summary>Returns whether the value was within the form's range.</summary>
        private bool WriteScalar(BitWriter writer, Form form, Value value)
        {
            bool clamped = false;
            if (form.Kind == ValueKind.Rotation)
            {
                RotationCode.Write(writer, value.Rotation, form.Bits, ref clamped);
            }
            else if (form.Kind == ValueKind.Bytes)
            {
                clamped = value.Blob.Count > form.Length;
                bool present = value.Number.Low != 0 && !clamped;
                writer.Flag(present);
                if (present)
                {
                    writer.Blob(value.Blob);
                }
            }
            else if (form.Kind == ValueKind.Text)
            {
                if (value.Kind == ValueKind.Enum)
                {
                    name.Set(value.AsText());
                    value = name;
                }
                clamped = value.Blob.Count > form.Length;
                writer.Blob(Utf8.Cut(value.Blob, form.Length));
            }
            else if (form != value.Form && form.Kind == ValueKind.Enum && value.Kind is ValueKind.Enum or ValueKind.Text)
            {
                clamped = !form.IndexByName.TryGetValue(value.AsText(), out int index);
                form.Code!.Write(writer, Number.Of(index), ref clamped);
            }
            else
            {
                form.Code!.Write(writer, value.Number, ref clamped);
                clamped = clamped && !(Forgives && form.Kind == ValueKind.Real && IsWithinRounding(form.Code, value.Number.Real));
            }
            return !clamped;
        }

        private bool IsWithinRounding(NumberCode code, double value)
        {
            bool clamped = false;
            code.Write(trial.Clear(), Number.Of(value * (1 - 1e-6)), ref clamped);
            return !clamped;
        }

        private void WriteDefault(BitWriter writer, Form form)
        {
            if (form.Kind == ValueKind.Struct)
            {
                foreach (Form field in form.Fields)
                {
                    WriteDefault(writer, field);
                }
            }
            else if (form.Kind == ValueKind.Array)
            {
                for (int i = 0; i < form.Length; i++)
                {
                    WriteDefault(writer, form.Item!);
                }
            }
            else if (form.Item != null)
            {
                writer.Unsigned(0, 3);
            }
            else
            {
                if (!scalarDefaults.TryGetValue(form, out Value? value))
                {
                    scalarDefaults[form] = value = new Value(form);
                    value.SetDefault();
                }
                WriteScalar(writer, form, value);
            }
        }

        private void NoteClamped(Pairing pairing, Value value)
        {
            if (Clamped++ == 0)
            {
                firstClamped = pairing;
                firstClampedValue = value;
            }
        }
    }
}
