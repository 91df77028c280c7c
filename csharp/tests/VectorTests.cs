using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Internal;
using Dunlin.Tests.Typed;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>Holds the client to what the Go client makes of values and frames, whole and damaged.</summary>
    internal static class VectorTests
    {
        [Test]
        public static void EachFormIsWrittenAndReadAsGoDoes()
        {
            Json vectors = Golden.Read("values");
            Form[] forms = new Schema(vectors["schema"], 0).Find("Forms").Form.Fields;
            Check.Same(forms.Length, vectors["fields"].Members.Count);
            foreach (Form form in forms)
            {
                foreach (Json vector in vectors["fields"][form.Name].Items)
                {
                    CompareValue(form, vector);
                }
            }
        }

        [Test]
        public static void AFrameWithAFlippedBitMeansWhatItDoesToGo()
        {
            Json vectors = Golden.Read("frames");
            foreach (Json flip in vectors["flips"].Items)
            {
                var script = new Script(Game.Schema);
                var observer = new Observer(script.Client);
                if (Flip(script, vectors["messages"], flip, out string where))
                {
                    Check.Same(observer.Summary().Append(observer.Told.Count).ToList(), flip.Items[2].Plain(), where, 0.001);
                }
            }
        }

        [Test]
        public static void EachFlippedBitOfHandlesEditsAndParcelsMeansWhatItDoesToGo()
        {
            Json vectors = Golden.Read("records");
            foreach (Json build in vectors["clients"].Items)
            {
                Schema schema = Golden.SchemaOf(build["fingerprint"]);
                foreach (Json flip in build["flips"].Items)
                {
                    var script = new Script(schema);
                    if (!Flip(script, vectors["messages"], flip, out string where))
                    {
                        continue;
                    }

                    var held = new Dictionary<string, object>();
                    foreach (Entity entity in script.Client.Entities)
                    {
                        object Component(string name) =>
                            schema.Find(name) == null ? null : script.Client.Components(name).Get(entity).Plain();
                        held[$"{entity.Id}"] = new[] { entity.TruePose.Position.X, Component("Bag"), Component("Health") };
                    }
                    Check.Same(held, flip.Items[2].Plain(), $"with {build["name"].Text}, {where}", 0.001);
                }
            }
        }

        [Test]
        public static void TheExampleOfTheWirePagesSaysWhatTheyDo()
        {
            Script script = new Script()
                .Greet()
                .Say(Script.Hex("72 03 00 50 19 00 00 02 00 c0 a4 ca 14 4b 93 23 93 64 58 44 0f ad 05 03 59 2c 09 32 00"));
            Client client = script.Update();
            Entity bird = client.Entities.Find(1_234_567);
            FieldColumn health = client.Components("Health").Field("HP");
            var told = new List<string>();
            client.Events("Boom").Received += boom => told.Add(
                FormattableString.Invariant($"{boom.Value} from {boom.Source} at {boom.Time}"));
            client.Entities.Removed += (entity, reason) => told.Add($"{entity} is {reason}");
            Check.Same(new object[] { bird.Template, health[bird], bird.Drawn.Position }, new object[] { "bird", 100, new Vec3(3, 4) });
            script.Say(Script.Hex("32 03 a2 08 22 11 01")).Update();
            Check.Same(new[] { bird.Leg.Position, bird.Leg.Velocity }, new[] { new Vec3(3.1024, 4), new Vec3(2.016, 0) }, "", 1e-9);
            script.Say(Script.Hex("32 08 b0 c8 2e")).Say(Script.Hex("32 09 b2 8c 03")).Say(Script.Hex("32 0c 29 15")).Update();
            Check.Same(
                new[] { bird.Leg.Position, bird.Leg.Velocity },
                new[] { new Vec3(4.0096, 4.0768), new Vec3(2.016, 0.128) },
                "",
                1e-9);
            script.Say(Script.Hex("32 0e a2 38 bb 00")).Update();
            Check.Same(new object[] { health[bird], bird.TruePose.Position }, new object[] { 93, new Vec3(4.1, 4.1) });
            script.Say(Script.Hex("32 28 a6 28")).Update();
            Check.Same(string.Join("; ", told), "{N: 7} from no entity at 0.45; entity 1234567 is Destroyed");
            Check.That(!bird.Exists && client.Entities.Count == 0, "the bird is gone");
        }

        [Test]
        public static void ASweepHasTheVeryBitsOfTheWirePages()
        {
            const double PerRadian = ExactLeg.AnglesPerRadian;
            Check.Same(
                Sweep.Of(8192 / PerRadian, 300 / PerRadian, 1000, 1000 / 256.0, 40),
                new Vec2(7941.510084258375, 40009.237142866084));
            Check.Same(Sweep.Of(40000 / PerRadian, 0, 1000, -10001 / 256.0, 40), new Vec2(-9843.538368026615, -8179.974896766654));
        }

        /// <summary>Says the messages up to one, in which a bit is flipped, and returns whether the client goes on, as Go's does.</summary>
        private static bool Flip(Script script, Json messages, Json flip, out string where)
        {
            int index = (int)flip.Items[0].Number;
            int bit = (int)flip.Items[1].Number;
            byte[][] said = messages.Items.Take(index + 1).Select(Golden.Bytes).ToArray();
            said[index][bit / 8] ^= (byte)(1 << bit % 8);
            foreach (byte[] message in said)
            {
                script.Say(message);
            }

            SessionEndedException ending = script.Update().Ending;
            where = $"bit {bit} of message {index} ({ending?.Text}): ";
            Check.Same(ending?.Cause, flip.Items[2].Content == null ? EndCause.Malformed : null, where);
            return ending == null;
        }

        private static void CompareValue(Form form, Json vector)
        {
            string where = $"{form.Name} {vector["bytes"].Text}";
            byte[] bytes = vector["bytes"].Bytes();
            var pairing = Pairing.WithItself(form);
            if (vector.Find("given") is Json given)
            {
                var encoder = new ValueEncoder();
                var writer = new BitWriter();
                encoder.Encode(writer, pairing, new Value(form).Fill(given));
                Check.Same(
                    new object[] { writer.Written.ToArray(), encoder.Clamped > 0 },
                    new object[] { bytes, vector["clamped"].Flag },
                    where);
            }
            var decoder = new ValueDecoder(new Allowance(0));
            var reader = new BitReader();
            var value = new Value(form);
            if (vector.Find("value") is not Json want)
            {
                Check.Throws<SessionEndedException>(() => decoder.Read(reader.Open(bytes), pairing, value), "Malformed");
                Check.Throws<SessionEndedException>(() => decoder.Check(reader.Open(bytes), form, pairing), "Malformed");
                return;
            }
            decoder.Read(reader.Open(bytes), pairing, value);
            Check.Same(new[] { value.Plain(), reader.Position }, new[] { want.Plain(), vector["bits"].Number }, where);
            ValueDecoder.Skip(reader.Open(bytes), form);
            Check.Same(reader.Position, vector["bits"].Number, where);
        }
    }
}
