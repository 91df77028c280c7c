using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Dunlin.Tests.Typed;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>Gives the client all that a Go client was given over bad links.</summary>
    internal static class SessionTests
    {
        private const double Tolerance = 0.0001;

        [Test]
        public static void TheExtrapolatedSessionShowsWhatGoDid() => Compare("extrapolated");

        [Test]
        public static void TheBufferedSessionShowsWhatGoDid() => Compare("buffered");

        [Test]
        public static void TheBlendedSessionShowsWhatGoDid() => Compare("blended");

        [Test]
        public static void ARouteSaysWhereItsEntityWillBe()
        {
            var forecasts = new Queue<(Entity Entity, double Time, List<Leg> Legs)>();
            var errors = new List<double>();
            Json session = Golden.Read("session-blended");
            Script script = Start(session);
            foreach (Json frame in session["frames"].Items)
            {
                Client client = Play(script, frame);
                while (forecasts.Count > 0 && forecasts.Peek().Time <= client.Time)
                {
                    (Entity entity, double time, List<Leg> legs) = forecasts.Dequeue();
                    if (entity.Exists && client.Time < time + 0.1)
                    {
                        errors.Add((legs.Last(leg => leg.Start <= client.Time).PositionAt(client.Time) - entity.TruePose.Position).Length);
                    }
                }
                foreach (Entity entity in client.Entities)
                {
                    var legs = new List<Leg>();
                    client.GetRoute(entity, legs);
                    if (entity.Template == "tram" && legs.Count > 1)
                    {
                        forecasts.Enqueue((entity, legs[1].Start + 0.2, legs));
                    }
                }
            }
            // The tram goes at 4 m/s and turns by 115° at each leg, so a forecast that missed the turn would be over a metre off.
            Check.That(
                errors.Count > 100 && errors.Count(error => error < 0.001) > 0.8 * errors.Count,
                $"most of {errors.Count} forecasts hold");
        }

        /// <summary>Makes a client as the session's was made.</summary>
        public static Script Start(Json session) => new(Game.Schema, options =>
        {
            options.Build = 7;
            options.Payload = Encoding.UTF8.GetBytes("héro");
        })
        {
            IsReliable = session["reliable"].Flag,
            MaxPacket = (int)session["maxPayload"].Number,
        };

        /// <summary>Plays one frame. A function may change each packet on its way.</summary>
        public static Client Play(Script script, Json frame, Func<byte[], byte[]> spoil = null)
        {
            foreach (Json call in frame.ItemsOf("calls"))
            {
                Call(script.Client, call.Items);
            }

            Feed(script, frame, spoil);
            script.Client.Update();
            return script.Client;
        }

        /// <summary>Gives a script a frame's packets and its time.</summary>
        public static void Feed(Script script, Json frame, Func<byte[], byte[]> spoil = null)
        {
            foreach (Json packet in frame.ItemsOf("in"))
            {
                byte[] data = packet.Find("data")?.Bytes();
                script.Packet(data == null || spoil == null ? data : spoil(data), Micros(packet["waited"]));
            }
            script.Now = Micros(frame["micros"]);
        }

        private static TimeSpan Micros(Json json) => new(10 * (long)json.Number);

        private static void Compare(string name)
        {
            Json session = Golden.Read($"session-{name}");
            Script script = Start(session);
            var observer = new Observer(script.Client);
            var ours = new Traffic();
            var theirs = new Traffic();
            foreach (Json frame in session["frames"].Items)
            {
                string at = $"at {frame["micros"].Number} µs, ";
                observer.Told.Clear();
                script.Sent.Clear();
                Client client = Play(script, frame);
                Check.Same(client.Ending?.Message, null, at);
                Check.Same(client.Time, frame["time"].Number, $"{at}the time", 1e-6);
                Check.Same(
                    new object[] { client.State == ClientState.Connected, client.IsComplete, client.Speed },
                    new[] { frame["connected"].Content, frame["complete"].Content, frame["speed"].Content },
                    at);
                Check.Same(observer.Told, frame.ItemsOf("told").Select(Golden.Plain).ToList(), $"{at}told");
                if (frame.Find("snapshot")?.Plain() is Dictionary<string, object> snapshot)
                {
                    ((List<object>)snapshot["leaving"]).Sort();
                    Check.Same(observer.Snapshot(), snapshot, at, Tolerance);
                }
                Check.Same(observer.Summary(), frame["summary"].Plain(), $"{at}the summary", Tolerance);
                Check.Same(ours.News(script.Sent), theirs.News(frame.ItemsOf("out").Select(Golden.Bytes)), $"{at}sent");
            }
            Check.That(script.Client.Resumes > 0, "the session was resumed");
        }

        private static void Call(Client client, IReadOnlyList<Json> call)
        {
            switch (call[0].Text)
            {
                case "setStyle" when call[1].Text.Length == 0:
                    client.SetStyle(StyleOf(call[2]));
                    break;
                case "setStyle":
                    client.SetStyle(call[1].Text, StyleOf(call[2]));
                    break;
                case "setInput":
                    client.SetInput(Record<Controls>(call[1]));
                    break;
                case "sendInput":
                    client.SendInput(Record<Controls>(call[1]));
                    break;
                case "send" when call[1].Text == "Say":
                    client.Send(Record<Say>(call[2]));
                    break;
                case "send":
                    client.Send(Record<Keep>(call[2]));
                    break;
                default:
                    client.Look(
                        new Viewpoint
                        {
                            Center = new Vec2(call[1]["x"].Number, call[1]["y"].Number),
                            Radius = call[1]["radius"].Number,
                            Resolution = call[1]["resolution"].Number,
                        });
                    break;
            }
        }

        private static T Record<T>(Json json) where T : struct, IRecord
        {
            T record = default;
            record.Read(record.Type.NewValue().Fill(json));
            return record;
        }

        private static SmoothingStyle StyleOf(Json style) => new()
        {
            Mode = Enum.Parse<SmoothingMode>(style["mode"].Text, true),
            Time = style["time"].Number,
            MaxFrame = style["maxFrame"].Number,
            MaxJump = style["maxJump"].Number,
            Bank = style["bank"].Number,
            Linger = style["linger"].Number,
            Gentle = style["gentle"].Flag,
        };

        /// <summary>What a client sends, but for acknowledgements and repeated segments, whose timing the protocol leaves open.</summary>
        private sealed class Traffic
        {
            private readonly HashSet<string> seen = new();

            public List<string> News(IEnumerable<byte[]> packets) => packets.SelectMany(packet => packet[0] >= 0x20
                ? new[] { BitConverter.ToString(packet) }
                    : Script.Segments(packet)
                    .Select(segment => $"{segment.Number:x6} {BitConverter.ToString(segment.Data)}")
                    .Where(seen.Add)).ToList();
        }
    }
}
