using System;
using System.Linq;
using System.Text;
using Dunlin.Tests.Typed;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>
    /// Whatever a server sends, the client goes on or ends the session with a cause. It throws nothing, and keeps to its limits.
    /// </summary>
    internal static class HostileTests
    {
        private const string Bag =
            "{'name':'Bag','kind':'component','fields':[{'name':'Slots','type':'list','len':1000000,'of':{'type':'int','min':'0','max':'254'}}]}";

        /// <summary>DUNLIN_SEEDS asks for more.</summary>
        private static int Seeds => int.TryParse(Environment.GetEnvironmentVariable("DUNLIN_SEEDS"), out int seeds) ? seeds : 150;

        [Test]
        public static void MutatedPacketsNeverCrashOrHangIt()
        {
            Json[] sessions = "extrapolated buffered blended".Split(' ').Select(name => Golden.Read($"session-{name}")).ToArray();
            int ended = 0;
            for (int seed = 0; seed < Seeds; seed++)
            {
                var random = new Random(seed);
                Json session = sessions[seed % sessions.Length];
                Script script = SessionTests.Start(session);
                _ = new Observer(script.Client);
                using var stage = new Stage(script.Client);
                stage.AddLook(
                    new LookStyle { Low = new DetailBand { To = 30, Max = 3, Model = new Model("any") } },
                    "ship",
                    "flyer",
                    "hero");
                stage.SetViewer(default);
                int first = random.Next(session["frames"].Items.Count);
                int rarity = 1 << random.Next(6);
                foreach ((Json frame, int index) in session["frames"].Items.Select((frame, index) => (frame, index)))
                {
                    if (SessionTests.Play(script, frame, packet => index >= first && random.Next(rarity) == 0 ? Mutate(packet, random) : packet).Ending != null)
                    {
                        break;
                    }

                    stage.Update();
                }
                ended += script.Client.Ending == null ? 0 : 1;
            }
            Check.That(ended > Seeds / 2, "most of the damage is noticed");
        }

        [Test]
        public static void MutatedMessagesNeverCrashAClientWithoutTypes()
        {
            Json vectors = Golden.Read("frames");
            byte[][] messages = vectors["messages"].Items.Select(Golden.Bytes)
                .Prepend(Encoding.UTF8.GetBytes($"\r{vectors["fingerprint"].Text.Substring(16)}"))
                .ToArray();
            int admitted = 0;
            for (int seed = 0; seed < 10 * Seeds; seed++)
            {
                var random = new Random(seed);
                var script = new Script();
                int spoilt = seed % 2 == 0 ? random.Next(2) : random.Next(messages.Length);
                for (int i = 0; i < messages.Length; i++)
                {
                    script.Say(i != spoilt ? messages[i] : i < 2 ? MutateText(messages[i], random) : Mutate(messages[i], random));
                }

                Client client = script.Update();
                if (client.Engine.Mirror == null)
                {
                    continue;
                }

                admitted++;
                foreach (SchemaType type in client.Schema.Types.Where(type => type.Kind == SchemaKind.Component))
                {
                    foreach (Entity entity in client.Entities)
                    {
                        _ = client.Components(type.Name).Get(entity)?.ToString();
                    }
                }
                _ = client.Fog;
            }
            Check.That(admitted > 5 * Seeds && admitted < 10 * Seeds, "some damage is refused, and some gets as far as the frames");
        }

        [Test]
        public static void EntitiesThatStartFromALargeDefaultMeetTheLimitOnMemory()
        {
            BitWriter frame = Draft.Frame(1).TemplateWithDefault().Blob(new byte[500_000]).Flag(false);
            for (int id = 1; id < 2000; id++)
            {
                frame.Enter(id);
            }

            long before = GC.GetAllocatedBytesForCurrentThread();
            Client client = new Script(null, options => options.MaxMemory = 20 << 20).Greet(Bag).Say(frame).Update();
            Check.Same(client.Ending?.Message, "Malformed: the server would have the client keep more than its limit of 20971520 bytes");
            Check.That(GC.GetAllocatedBytesForCurrentThread() - before < 30 << 20, "it has taken little more than that");
        }

        [Test]
        public static void AValueThatIsLargeOnceDecodedMeetsTheLimitToo()
        {
            Script script = new Script(null, options => options.MaxMemory = 20 << 20).Greet(Bag);
            Client client = script.Say(Draft.Frame(1).Template().Enter(1).Entry(1).Blob(new byte[1_000_000])).Update();
            Check.Same(client.Ending, null);
            Check.Same(client.Components("Bag").Get(client.Entities[0]), null);
            Check.Same(client.Ending?.Cause, EndCause.Malformed);
        }

        [Test]
        public static void ArraysThatTheServerLeavesOutCountInATypedColumn()
        {
            var script = new Script(Game.Schema, options => options.MaxMemory = 4 << 20);
            BitWriter frame = Draft.Frame(1).TemplateWithDefault().Flag(false);
            for (int id = 1; id < 3000; id++)
            {
                frame.Enter(id);
            }

            Client client = script.Greet("{'name':'Kept','kind':'component','fields':[]}").Say(frame).Update();
            Check.Same(client.Ending, null);
            client.Components<Kept>();
            Check.Same(client.Ending?.Cause, EndCause.Malformed);
        }

        [Test]
        public static void MemoryDoesNotDriftWhileALargeValueGoesRound()
        {
            const int Entities = 200;
            Script script = new Script(null, options => options.MaxMemory = 3 << 20).Greet(Bag);
            BitWriter first = Draft.Frame(1).Template();
            for (int id = 1; id <= Entities; id++)
            {
                first.Enter(id);
            }

            ComponentTable bags = script.Say(first).Update().Components("Bag");
            long items = 0;
            bags.ItemChanged += (_, item) => items += item.Change == ItemChange.Added ? 1 : -1;
            for (int id = 2; id <= Entities; id++)
            {
                BitWriter frame = Draft.Frame(id);
                for (int other = 1; other < id; other++)
                {
                    frame.Entry(other).Blob(default);
                }

                Check.Same(script.Say(frame.Entry(id).Blob(new byte[10_000])).Update().Ending?.Message, null);
            }
            Check.Same(items, 10_000);
        }

        [Test]
        public static void AServerThatNeverDecidesIsGivenUp()
        {
            var script = new Script();
            while (script.Packet(new byte[1]).Update().Ending == null && script.Now.TotalHours < 1)
            {
                script.Now += TimeSpan.FromSeconds(1);
            }

            Check.Same(new object[] { script.Client.Ending?.Cause, script.Now.TotalSeconds }, new object[] { EndCause.Unreachable, 61 });
        }

        [Test]
        public static void EndlessEditsOfALargeValueEndTheSession()
        {
            Script script = new Script().Greet(Bag.Replace("254", "255", StringComparison.Ordinal));
            BitWriter frame = Draft.Frame(1).Template().Enter(1).Entry(1).Blob(new byte[1_000_000]);
            for (int i = 0; i < 8000; i++)
            {
                frame.Entry(1, 0, 4).Unsigned(0, 6).Unsigned(0, 4).Signed(0, 0).Flag(false);
            }

            Check.That(
                script.Say(frame).Update().Ending.Text.Contains("128 MiB of values", StringComparison.Ordinal),
                "the work is refused");
        }

        [Test]
        public static void ASchemaPastItsLimitsIsRefused()
        {
            string Nested(string inner, int depth) => depth == 0 ? inner : Nested($"'type':'array','len':1,'of':{{{inner}}}", depth - 1);
            (string Field, string Words)[] cases = {
                ("'type':'array','len':8000000,'of':{'type':'bool'}", "its limit"),
                ("'type':'array','len':100000,'of':{'type':'array','len':100000,'of':{'type':'bool'}}", "too large"),
                (Nested("'type':'bool'", 20), "nested too deeply"),
                (Nested("'type':'bool'", 5000), "nested too deeply"),
                ("'type':'struct','fields':[]", "no fields"),
                ("'type':'enum','names':[]", "bounds"),
                ("'type':'fixed','min':'0','max':'1','step':'0','scale':'1','bits':64", "steps"),
                ("'type':'map','len':1,'of':{'type':'bool'}", "key"),
            };
            foreach ((string field, string words) in cases)
            {
                string text = new Script()
                    .Greet($"{{'name':'A','kind':'component','fields':[{{'name':'B',{field}}}]}}")
                    .Update().Ending?.Text;
                Check.That(text?.Contains(words, StringComparison.Ordinal) == true, $"\"{text}\" says \"{words}\"");
            }
        }

        [Test]
        public static void AServersWordsStayText()
        {
            byte[] bye = Encoding.UTF8.GetBytes("B\u0001a\u001b[2J\nb").Append((byte)0xff).Concat(new byte[5000]).ToArray();
            SessionEndedException ending = new Script().Packet(bye).Update().Ending;
            Check.Same(new object[] { ending.Message.TrimEnd(), ending.Text.Length }, new object[] { "Kicked: a [2J b\ufffd", 1000 });
        }

        private static byte[] Mutate(byte[] packet, Random random)
        {
            byte[] copy = packet.ToArray();
            int at = random.Next(copy.Length);
            switch (random.Next(8))
            {
                case 0:
                    return copy.Take(Math.Max(at, 1)).ToArray();
                case 1:
                    random.NextBytes(copy.AsSpan(at, Math.Min(8, copy.Length - at)));
                    return copy;
                case 2:
                    copy.AsSpan(at, Math.Min(random.Next(1, 10), copy.Length - at)).Fill(
                        random.Next(2) == 0 ? byte.MinValue : byte.MaxValue);
                    return copy;
                default:
                    copy[at] ^= (byte)(1 << random.Next(8));
                    return copy;
            }
        }

        /// <summary>Mostly keeps the JSON whole, so that the damage gets past its reader.</summary>
        private static byte[] MutateText(byte[] message, Random random)
        {
            string[] swaps =
            { "0", "-1", "1", "7", "65", "1e99", "18446744073709551615", "-9223372036854775808", "list", "map", "bool", "entity", "event", "input", "X", "", "\\ud800" };
            string text = Encoding.UTF8.GetString(message);
            System.Text.RegularExpressions.MatchCollection words = System.Text.RegularExpressions.Regex.Matches(text, "[-A-Za-z0-9.]+");
            System.Text.RegularExpressions.Match word = words[random.Next(words.Count)];
            return random.Next(5) == 0
                ? Mutate(message, random)
                : Encoding.UTF8.GetBytes(text.Remove(word.Index, word.Length).Insert(word.Index, swaps[random.Next(swaps.Length)]));
        }
    }
}
