using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Dunlin.Tests.Typed;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    internal static class ClientTests
    {
        private const string Bag =
            "{'name':'Bag','kind':'component','fields':[{'name':'Slots','type':'list','len':99,'of':{'type':'int','min':'0','max':'255'}}]}";

        [Test]
        public static async Task ConnectingRaisesNoEventAndLosesNone()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(5)).InOnePacket();
            using Client client = await Client.ConnectAsync(script, script.Options);
            Check.Same(client.Entities.Count, 0);
            var told = new List<string>();
            client.Entities.Added += entity => told.Add($"{entity}");
            client.StateChanged += state => told.Add($"{state}");
            client.Update();
            Check.Same(string.Join(", ", told), "entity 5, Connected");
        }

        [Test]
        public static void ConnectingCanBeCancelled()
        {
            var script = new Script();
            using var cancellation = new CancellationTokenSource();
            Task<Client> connecting = Client.ConnectAsync(script, script.Options, cancellation.Token);
            cancellation.Cancel();
            Check.Throws<OperationCanceledException>(() => connecting.GetAwaiter().GetResult(), "");
            Check.Same(script.Sent.Last(), Script.Hex("42 00"));
        }

        [Test]
        public static void AHandlerThatThrowsLeavesTheFrameWhole()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(1).Enter(2, 7).Leave(1));
            var added = new List<uint>();
            script.Client.Entities.Added += entity =>
            {
                added.Add(entity.Id);
                script.Client.Update();
            };
            Check.Throws<InvalidOperationException>(() => script.Update(), "from within Update");
            Check.Same(
                new object[] { added.Count, script.Client.Entities.Count, script.Client.Entities.Drawn[0].Position.X, script.Client.Update() },
                new object[] { 2, 1, 7, true });
        }

        [Test]
        public static void AnotherSessionsEndInAHandlerIsThrownLikeAnyException()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(1));
            script.Client.Entities.Added += _ => throw new Script().Packet(Script.Hex("42 01")).Update().Ending;
            Check.Throws<SessionEndedException>(() => script.Update(), "Kicked");
            Check.Same(script.Client.State, ClientState.Connected);
        }

        [Test]
        public static void AHandlerMayDisposeTheClient()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(1));
            script.Client.Entities.Added += _ => script.Client.Dispose();
            Check.Same(
                new object[] { script.Update().Update(), script.Client.Ending.Cause, script.Client.Entities.Count },
                new object[] { false, EndCause.Left, 1 });
        }

        [Test]
        public static void AnEntityAndItsColumnsFollowItsRow()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(1).Enter(2).Enter(3));
            Client client = script.Update();
            Column<string> names = client.Entities.CreateColumn("new");
            (Entity first, Entity last) = (client.Entities.Find(1), client.Entities.Find(3));
            names[first] = "first";
            names[last] = "last";
            script.Say(Draft.Frame(2).Leave(1)).Update();
            script.Say(Draft.Frame(3).Enter(1)).Update();
            Check.Same(string.Join(" ", names.Values.ToArray()), "last new new");
            Check.That(
                last.Row == 0 && !first.Exists && first.Id == 0 && client.Entities.Find(1) != first,
                "a handle means one entity only");
            Check.Throws<InvalidOperationException>(() => _ = first.Drawn, "no longer");
        }

        [Test]
        public static void ADestroyedEntityLingersAsItsStyleSays()
        {
            Script script = new Script().Greet().Say(Draft.Frame(1).Template().Enter(1, 4));
            script.Client.SetStyle("bird", new SmoothingStyle { Linger = 1 });
            Entity bird = script.Update().Entities[0];
            int freed = 0;
            script.Client.Entities.Freed += entity => freed += entity == bird ? 1 : 0;
            script.Say(Draft.Frame(20).Leave(1)).Update();
            Check.Same(new object[] { bird.Id, bird.GoneAt, bird.Drawn.Position.X, freed }, new object[] { 0, 1, 4, 0 });
            script.Say(Draft.Frame(40)).Update();
            Check.That(!bird.Exists && freed == 1, "it is freed when the time is up");
        }

        [Test]
        public static void ChangesToItemsLeadFromOneValueToTheNext()
        {
            var random = new Random(1);
            Script script = new Script().Greet(Bag).Say(Draft.Frame(1).Template().Enter(1));
            ComponentTable bags = script.Update().Components("Bag");
            var truth = new List<byte>();
            var copy = new List<byte>();
            int reports = 0;
            bags.ItemChanged += (entity, item) =>
            {
                reports++;
                if (item.Change != ItemChange.Added)
                {
                    copy.RemoveAt(item.Index);
                }

                if (item.Change != ItemChange.Removed)
                {
                    copy.Insert(item.Index, (byte)bags.Get(entity)[item.Field][item.Index].AsInt32());
                }
            };
            int edits = 0;
            for (int tick = 2; tick < 1000; tick++)
            {
                for (int left = random.Next(4); left > 0; left--, edits++)
                {
                    int at = random.Next(truth.Count + 1);
                    int kind = random.Next(3);
                    if (at < truth.Count && kind > 0)
                    {
                        truth.RemoveAt(at);
                    }

                    if (kind < 2 && truth.Count < 99)
                    {
                        truth.Insert(at, (byte)random.Next(tick < 500 ? 256 : 4));
                    }
                }
                script.Say(Draft.Frame(tick).Entry(1).Blob(truth.ToArray())).Update();
                Check.Same(copy, truth, $"at tick {tick}");
                if (tick == 499)
                {
                    Check.That(reports < 1.1 * edits, $"{reports} reports are about as many as {edits} edits");
                }
            }
        }

        [Test]
        public static void OnlyPublicTypesAreInTheNamespaceThatGamesImport()
        {
            // A game that compiles the source as its own sees the internal ones too.
            IEnumerable<Type> inner = typeof(Client).Assembly.GetTypes().Where(type => type.Namespace == "Dunlin" && type.IsNotPublic);
            Check.Same(inner.Select(type => type.Name).ToList(), new List<string>());
        }

        [Test]
        public static void AMistakeIsNamedAndSendsNothing()
        {
            var script = new Script(Game.Schema);
            Client client = script.Client;
            Check.Throws<ArgumentException>(
                () => client.SetInput(new Controls { Move = new Vec2(2, 0) }),
                "Controls.Move.X is 2, but must be from -1 to 1");
            Check.Throws<ArgumentException>(
                () => client.Send(new Say { To = new List<uint> { 1, 2, 3, 4 } }),
                "Say.To has 4 items, but may have 3");
            Check.Throws<ArgumentException>(() => client.Send(client.NewValue("Health")), "Health is of the kind Component");
            Check.Throws<ArgumentException>(() => client.Components("Helth"), "no type Helth");
            Check.Throws<ArgumentException>(() => client.Components("Cargo").Field("Name"), "not a number");
            Check.Throws<ArgumentException>(() => client.NewValue("Keep")["Stance"].Set("run"), "one of: hold, roam, flee");
            Check.Throws<ArgumentException>(() => client.Look(new Viewpoint { Radius = double.NaN }), "NaN");
            Check.Throws<ArgumentException>(() => client.SetStyle(new SmoothingStyle { Time = -1 }), "Time is -1");
            Check.Throws<InvalidOperationException>(() => new Script().Client.Components<Health>(), "set ClientOptions.Schema");
            Check.Throws<FormatException>(() => Schema.Parse("{\"types\": [}"), "broken at character 11");
            Check.Throws<ArgumentException>(() => _ = new Client("localhost"), "HOST:PORT");
            Check.Throws<ArgumentException>(
                () => _ = new Client("localhost:1", new ClientOptions { Key = new byte[3] }),
                "16 random bytes");
            client.SetInput(new Controls { Move = new Vec2(1.0000001f, 0) });
            Check.Same(new object[] { client.Send(new Say { Text = "hi" }), client.WaitingCommands }, new object[] { 1, 1 });
            Check.Same(new Say { Text = "a\n" }.ToString(), "{Text: \"a\\u000a\", To: []}");
        }

        [Test]
        public static void ACommandThatTurnsOutTooLargeIsRefusedInItsTurn()
        {
            const string Note = "{'name':'Note','kind':'command','fields':[{'name':'Text','type':'string','len':3000}]}";
            var script = new Script(Schema.Parse(Script.Describe(Note)));
            Value note = script.Client.NewValue("Note");
            note["Text"].Set(new string('a', 2500));
            script.Client.Send(note);
            string text = null;
            script.Client.Refused += refusal => text = refusal.Text;
            script.Greet(Note).Say(Script.Hex("04 01")).Update();
            Check.Same(text, "This Note takes 2505 bytes, and the server's limit is 2000.");
            Check.Throws<ArgumentException>(() => script.Client.Send(note), text);
        }

        [Test]
        public static void ASessionEndsOnceResumingIsHopeless()
        {
            Script script = new Script().Greet();
            var states = new List<ClientState>();
            script.Client.StateChanged += states.Add;
            while (script.Client.Update())
            {
                script.Now += TimeSpan.FromMilliseconds(100);
            }

            Check.Same($"{string.Join(" ", states)} {script.Client.Ending.Cause}", "Connected Reconnecting Ended TimedOut");
            Check.That(script.Now.TotalSeconds is > 50 and < 80, "it has tried for the grace period and a timeout");
        }

        [Test]
        public static void WherePacketsAreLostASegmentGoesAgainUntilItIsAcknowledged()
        {
            var script = new Script { IsReliable = false, MaxPacket = 1100 };
            int Joins() => script.Messages().Count(message => message[0] == (byte)MessageKind.Join);
            void Run(int frames)
            {
                for (; frames > 0; frames--, script.Now += TimeSpan.FromMilliseconds(100))
                {
                    script.Update();
                }
            }
            Run(4);
            Check.Same(Joins(), 1);
            Run(16);
            Check.Same(Joins(), 4, "after 0.4, 0.8 and 1.6 s");
            script.Packet(Script.Hex("10 01 00 00"));
            Run(30);
            Check.Same(Joins(), 4);
        }

        [Test]
        public static void ScatteredSegmentsAreAcknowledgedInSeveralPackets()
        {
            var script = new Script { IsReliable = false };
            for (int number = 1; number < 40; number += 2)
            {
                script.Packet(new byte[] { 0, (byte)number, 0, 0xc0, 1, 0 });
            }

            script.Update();
            byte[][] acks = script.Sent.Where(packet => packet[0] is >= 0x10 and < 0x20).ToArray();
            Check.Same(
                acks.Select(packet => packet.Take(6).ToArray()).ToList(),
                new[] { Script.Hex("1f 00 00 00 01 01"), Script.Hex("15 00 00 00 1f 01") });
        }

        [Test]
        public static void ASteadyFrameAllocatesNothing()
        {
            const string Boom = "{'name':'Shot','kind':'event','fields':[{'name':'Power','type':'int','min':'0','max':'255'}]}";
            const int Entities = 50;
            var script = new Script(Game.Schema) { Sent = null };
            script.Greet($"{Script.ExampleTypes},{Boom},{{'name':'Controls','kind':'input','fields':[{{'name':'Fire','type':'bool'}}]}}");
            Client client = script.Client;
            long sum = 0;
            ComponentTable<Health> healths = client.Components<Health>();
            healths.Changed += entity => sum += healths[entity].HP;
            client.Events<Shot>().Received += shot => sum += shot.Value.Power;
            using var stage = new Stage(client, EngineSpace.Unity);
            stage.AddLook(
                new LookStyle
                {
                    High = new DetailBand { To = 9, Max = 4, Model = new Model("near", 2, true) },
                    Off = new DetailBand { Model = new Model("far") },
                },
                "bird");
            BitWriter first = Draft.Frame(1).Template();
            for (int id = 1; id <= Entities; id++)
            {
                first.Enter(id, id);
            }

            script.Say(first).Say(Script.Hex("03 00"));
            for (int tick = 2; tick < 400; tick++)
            {
                int id = 1 + tick % Entities;
                BitWriter frame = Draft.Frame(tick)
                    .Run(Run.Corrections)
                    .Gap(id)
                    .Bits(0, 3)
                    .Signed(1, 3)
                    .Signed(2, 2)
                    .Signed(0, 3)
                    .Signed(0, 2);
                script.Say(frame.Leave(id).Enter(id).Entry(id).Byte(tick).Run(Run.Events).Gap(0).Unsigned(2, 3).Byte(1));
                script.Acknowledge();
                script.Now += TimeSpan.FromMilliseconds(50);
                long before = GC.GetAllocatedBytesForCurrentThread();
                client.Look(new Viewpoint { Center = new Vec2(tick, 0), Radius = 9 });
                client.SetInput(new Controls { Fire = tick % 2 == 0 });
                client.Update();
                stage.SetViewer(new Viewer { Position = new Vec3(tick % 9, 0) });
                stage.Update();
                long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
                Check.That(tick < 200 || allocated == 0, $"the frame of tick {tick} allocates nothing, but {allocated} bytes");
            }
            Check.That(client.Ending == null && sum > 40_000, $"the frames have done their work ({client.Ending?.Message})");
        }
    }
}
