using System;
using System.Globalization;
using System.Linq;
using System.Text;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>Holds the client to the Go client on random pairs of schemas.</summary>
    internal static class SchemaTests
    {
        private static readonly string[] Kinds = { "Command", "Component", "Event" };

        [Test]
        public static void ValuesOfAnotherBuildArriveAsInGoAsFarAsBothHoldThem()
        {
            int compared = 0;
            foreach (Json pair in Golden.Read("schemas").Items)
            {
                Script script = Connect(pair);
                Client client = script.Client;
                object heard = null;
                client.Events("Event").Received += happening => heard = happening.Value.Plain();
                foreach (Json arrival in pair["arrivals"].Items)
                {
                    string where = $"{arrival["bytes"].Text} for {pair["client"].Write()}: ";
                    BitReader Encoded() => new BitReader().Open(arrival["bytes"].Bytes());
                    long bits = (long)arrival["bits"].Number;
                    script.Say(
                        Draft.Frame(2).Entry(1).Copy(Encoded(), bits).Run(Run.Events).Gap(0).Unsigned(2, 3).Copy(Encoded(), bits)).Update();
                    Check.Same(client.Ending?.Message, null, where);
                    Value got = client.Components("Component").Get(client.Entities[0]);
                    Check.Same(heard, got.Plain(), where);
                    Value want = got.Type.NewValue().Fill(arrival["value"]);
                    Check.Same(Narrow(got, pair["kinds"]).Plain(), Narrow(want, pair["kinds"]).Plain(), where);
                    compared++;
                }
            }
            Check.Same(compared, 1500);
        }

        [Test]
        public static void ACommandForAnotherBuildHasTheSameBytesAsInGo()
        {
            foreach (Json pair in Golden.Read("schemas").Items)
            {
                Script script = Connect(pair);
                Client client = script.Client;
                foreach (Json command in pair["commands"].Items)
                {
                    long before = client.Clamped;
                    client.Send(client.NewValue("Command").Fill(command["given"]));
                    script.Update();
                    byte[] message = script.Messages().Last(each => each[0] == (byte)MessageKind.Command);
                    Check.Same(
                        new object[] { message, client.Clamped > before },
                        new object[] { command["message"].Bytes(), command["clamped"].Flag },
                        command["message"].Text);
                }
            }
        }

        [Test]
        public static void AConflictEndsTheSessionAndNamesTheField()
        {
            var own = Schema.Parse(
                Script.Describe("{'name':'Health','kind':'component','fields':[{'name':'Points','was':['HP'],'type':'string','len':4}]}"));
            SessionEndedException ending = new Script(own).Greet().Update().Ending;
            Check.Same(ending.Message, "Mismatch: the schemas conflict: Health.Points: the client has text, the server has a number");
        }

        [Test]
        public static void WhatTheServerLacksIsAbsentOrRefusedByName()
        {
            var own = Schema.Parse(
                Script.Describe("{'name':'Jump','kind':'command','fields':[]},{'name':'Mana','kind':'component','fields':[]}"));
            var script = new Script(own);
            Check.Same(script.Client.Send(script.Client.NewValue("Jump")), 1);
            Client client = script.Greet().Say(Draft.Frame(1).Template().Enter(1)).Update();
            Check.That(!client.ServerHas("Mana") && !client.Components("Mana").Has(client.Entities[0]), "nothing has mana");
            byte[] unknown = new BitWriter()
                .Begin(MessageKind.Command)
                .Unsigned(4, 3)
                .Blob(Encoding.UTF8.GetBytes("Jump")).Written.ToArray();
            Check.That(script.Messages().Any(unknown.SequenceEqual), "the command goes by its name");
        }

        private static string TypesOf(Json description) =>
            string.Join(
                ",",
                Kinds.Select(
                    kind => $"{{'name':'{kind}','kind':'{kind.ToLowerInvariant()}','fields':{description["types"].Items[0]["fields"].Write()}}}"));

        private static Script Connect(Json pair)
        {
            var script = new Script(Schema.Parse(Script.Describe(TypesOf(pair["client"]))));
            script.Greet(TypesOf(pair["server"])).Say(Draft.Frame(1).Template().Enter(1)).Update();
            return script;
        }

        /// <summary>Cuts a value down to what both its Go type and its C# type can hold.</summary>
        private static Value Narrow(Value value, Json kinds)
        {
            bool clamped = false;
            if (value.Kind == ValueKind.Struct)
            {
                foreach (Value field in value)
                {
                    Narrow(field, kinds[field.Name]);
                }
            }
            else if (value.Kind == ValueKind.Map)
            {
                Value[] entries = value.Parts().Where(entry => entry[0].ToString() == Narrow(entry, kinds)[0].ToString()).ToArray();
                var kept = new Value(value.Form);
                foreach (Value entry in entries)
                {
                    CopyInto(kept.Add(), entry);
                }

                CopyInto(value, kept);
            }
            else if (value.Kind >= ValueKind.List)
            {
                foreach (Value item in value)
                {
                    Narrow(item, kinds);
                }
            }
            else if (value.Kind == ValueKind.Whole)
            {
                int bits = int.Parse(
                    kinds.Text.TrimStart('u', 'i', 'n', 't').PadRight(1, '0'),
                    CultureInfo.InvariantCulture) is int size and > 0
                    ? size
                    : 64;
                bool signed = kinds.Text[0] == 'i';
                Number most = Number.Of(ulong.MaxValue >> (64 - bits + (signed ? 1 : 0)));
                value.Number = value.Form.Code.Hold(value.Number, ref clamped).Within(
                    signed ? Number.Of(-1L << (bits - 1)) : default,
                    most);
            }
            else if (value.Kind == ValueKind.Real && kinds.Text == "float32")
            {
                value.Set((float)value.AsDouble());
            }
            return value;
        }

        private static void CopyInto(Value to, Value from)
        {
            to.Number = from.Number;
            to.Rotation = from.Rotation;
            if (from.Kind < ValueKind.List)
            {
                from.Blob.AsSpan().CopyTo(to.ResizeBlob(from.Blob.Count));
            }

            if (from.Form.Item != null)
            {
                to.Count = from.Count;
            }

            for (int i = 0; i < from.Count; i++)
            {
                CopyInto(to[i], from[i]);
            }
        }
    }
}
