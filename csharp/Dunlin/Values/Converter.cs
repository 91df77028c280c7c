using System;
using System.Collections.Generic;
using Dunlin.Wire;

namespace Dunlin.Values
{
    /// <summary>Turns the game's values into what the server reads. One serves a client's commands, its inputs and its hero.</summary>
    internal sealed class Converter
    {
        private readonly Dictionary<SchemaType, Pairing> ownForms = new();
        private readonly Dictionary<SchemaType, Value> drafts = new();
        private readonly BitWriter checkedBits = new();
        private readonly BitReader reader = new();

        public Converter(ValueDecoder decoder)
        {
            Decoder = decoder;
        }

        public ValueDecoder Decoder { get; }

        public ValueEncoder Encoder { get; } = new() { Forgives = true };

        /// <summary>How many values have not fitted the server's ranges.</summary>
        public long Clamped { get; private set; }

        /// <summary>Returns a struct as a value, which is valid until the next call for its type.</summary>
        public Value Draft<T>(T record) where T : struct, IRecord
        {
            SchemaType type = record.Type;
            if (!drafts.TryGetValue(type, out Value? draft))
            {
                drafts[type] = draft = type.NewValue();
            }

            record.Write(draft);
            return draft;
        }

        /// <summary>Throws unless a value is within the ranges of its own type. Returns it encoded in that, until the next call.</summary>
        public BitWriter Check(Value value)
        {
            Encoder.Encode(checkedBits.Clear(), OwnFormOf(value.Type!), value);
            return Encoder.Clamped == 0 ? checkedBits : throw new ArgumentException(Encoder.Complaint);
        }

        /// <summary>Returns a copy of a value that Check has encoded, for one that has to wait for the server's schema.</summary>
        public Value Copy(SchemaType type, BitWriter encoded)
        {
            Value copy = type.NewValue();
            Decode(reader.Open(encoded), OwnFormOf(type), copy, kept: false);
            return copy;
        }

        /// <summary>Writes a value in the server's form, and returns whether any of it was clamped.</summary>
        public bool Write(BitWriter writer, Pairing pairing, Value value)
        {
            Encoder.Encode(writer, pairing, value);
            Clamped += Encoder.Clamped;
            return Encoder.Clamped > 0;
        }

        public void Decode(BitReader from, Pairing pairing, Value into, bool kept)
        {
            Decoder.Begin();
            Decoder.Read(from, pairing, into);
            Decoder.End(kept);
        }

        private Pairing OwnFormOf(SchemaType type)
        {
            if (!ownForms.TryGetValue(type, out Pairing? pairing))
            {
                ownForms[type] = pairing = Pairing.WithItself(type.Form);
            }

            return pairing;
        }
    }
}
