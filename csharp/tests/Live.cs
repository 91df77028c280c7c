using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Dunlin.Tests.Typed;

namespace Dunlin.Tests
{
    /// <summary>Trials over real sockets. The Go tests in the folder above start the server for each, and give it the address.</summary>
    internal static class Live
    {
        public static async Task PredictsAHero(string address)
        {
            using Client client = await Client.ConnectAsync(address, new ClientOptions { Schema = Game.Schema });
            Prediction<Runner> hero = client.Predict<Runner, Controls>(Observer.Step);
            int shots = 0;
            client.Events<Shot>().Received += shot => shots += shot.Source == hero.Entity && shot.Value.Power == 255 ? 1 : 0;
            client.SetInput(default(Controls));
            Until(client, () => client.IsComplete && hero.IsActive, "the hero is predicted");
            Vec3 start = hero.Entity.Drawn.Position;
            client.SetInput(new Controls { Move = new Vec2(1, 0) });
            Until(client, () => hero.State.Velocity.X > 0, "the hero sets off");
            Check.That(client.Components<Runner>()[hero.Entity].Velocity.X == 0, "it does so before the server's word");
            client.SendInput(new Controls { Move = new Vec2(1, 0), Fire = true });
            Until(client, () => hero.Entity.Drawn.Position.X > start.X + 6 && shots == 1, "it runs and fires");
            client.SetInput(default(Controls));
            // A velocity that decays on a grid of 0.01 stops short of zero.
            Until(
                client,
                () => hero.State.Velocity.X < 0.03 && client.Components<Runner>()[hero.Entity].Velocity == hero.State.Velocity,
                "the server agrees");
            Console.WriteLine($"{hero.Corrections} corrections, with a round trip of {client.RoundTrip.TotalMilliseconds:F1} ms");
            // On a busy machine, the server may give an input up.
            Check.That(hero.Corrections <= 2, "the two steps agree");
        }

        public static async Task LearnsWhyASessionEnds(string address)
        {
            var intruder = new ClientOptions { Payload = Encoding.UTF8.GetBytes("intruder") };
            Check.Same((await Failure(address, intruder)).Message, "Refused: <b>not you</b>");
            using Client client = await Client.ConnectAsync(address);
            var refusals = new List<string>();
            client.Refused += refusal => refusals.Add($"{refusal.Command} {refusal.Text}");
            Value say = client.NewValue("Say");
            say["Text"].Set("no");
            client.Send(say);
            Until(client, () => refusals.Count > 0, "the command is refused");
            say["Text"].Set("kick");
            client.Send(say);
            Until(client, () => client.State == ClientState.Ended, "the session ends");
            Check.Same(refusals.Append(client.Ending.Message).ToList(), new List<string> { "1 not that word", "Kicked: as you wish" });
        }

        public static async Task FindsNoServer(string address) => Check.Same((await Failure(address, null)).Cause, EndCause.Unreachable);

        /// <summary>The server notes who joins and what it is sent. The ticket is in the environment.</summary>
        public static async Task JoinsAMatchByTicketAndComesBackByKey(string address)
        {
            Check.Same((await Failure(address, new ClientOptions { Match = "hill" })).Cause, EndCause.Refused);
            var options = new ClientOptions
            {
                Match = "hill",
                Ticket = Environment.GetEnvironmentVariable("DUNLIN_TICKET"),
                Key = Guid.NewGuid().ToByteArray(),
            };
            (await Client.ConnectAsync(address, options)).StepAway();
            using Client client = await Client.ConnectAsync(address, options);
            client.Send(client.NewValue("Farewell"));
        }

        /// <summary>It takes two addresses, and prints a line when the gateway at the first is to be killed.</summary>
        public static async Task ResumesThroughAKilledGateway(string addresses)
        {
            const int Commands = 120;
            using Client client = await Client.ConnectAsync(new Relay(addresses.Split(',')), new ClientOptions { Schema = Game.Schema });
            Prediction<Runner> hero = client.Predict<Runner, Controls>(Observer.Step);
            var sent = new List<string>();
            var heard = new List<string>();
            client.Events<Said>().Received += said => heard.Add(said.Value.Text);
            Until(client, () => client.IsComplete && hero.IsActive, "the hero has arrived");
            Entity own = hero.Entity;
            bool SendAnother()
            {
                if (sent.Count == Commands / 2)
                {
                    Console.WriteLine("kill the first");
                }

                if (sent.Count < Commands || client.Resumes == 0)
                {
                    sent.Add(string.Concat(Enumerable.Repeat($"{sent.Count % 1000}", sent.Count % 7 == 0 ? 900 : 1)));
                    client.Send(new Say { Text = sent[sent.Count - 1] });
                }
                return client.Resumes > 0 && heard.Count >= Math.Max(sent.Count, Commands);
            }
            Until(client, SendAnother, "every command has been answered");
            Check.Same(heard, sent);
            Check.That(own.Exists && client.State == ClientState.Connected, "it has kept its hero");
        }

        public static async Task CommandsAnArmyInTheWar(string address)
        {
            using Client client = await Client.ConnectAsync(address);
            int shots = 0;
            string refused = null;
            client.Refused += refusal => refused = refusal.Text;
            Until(client, () => client.IsComplete && client.Fog.Width > 0 && Named(client, "tank").Count > 0, "the army has arrived");
            List<Entity> army = Named(client, "infantry").Concat(Named(client, "tank")).ToList();
            client.Events("Fired").Received += fired => shots += army.Contains(fired.Source) ? 1 : 0;
            Vec3 home = Named(client, "base").Single().Drawn.Position;
            int Explored() => client.Fog.Cells.ToArray().Count(cell => cell != FogMap.Unexplored);
            int exploredAtFirst = Explored();
            Value order = client.NewValue("Order");
            order["Verb"].Set("attack");
            order["To"].Set(new Vec3(2 * client.Fog.Min.X + client.Fog.Width * client.Fog.CellSize - home.X, home.Y));
            foreach (Entity unit in army)
            {
                order["Units"].Add().Set(unit.Id);
            }

            client.Send(order);
            int Away() => army.Count(unit => !unit.Exists || (unit.Drawn.Position - home).Length > 50);
            Until(client, () => refused != null || (shots > 0 && Away() > army.Count / 2), "the army marches out and fights");
            Check.Same(new object[] { refused, army.Count, Explored() > exploredAtFirst }, new object[] { null, 28, true });
            Check.That(Named(client, "turret").Any(turret => turret.Parent.Exists), "turrets ride on tanks");
        }

        public static async Task HasTheServersFogMap(string address)
        {
            using Client client = await Client.ConnectAsync(address);
            FogMap fog = client.Fog;
            FieldColumn sums = client.Components("Survey").Field("Sum");
            bool Agrees() => fog.Width > 0 && sums.Values.IndexOf(Crc32(fog.Cells)) >= 0;
            Until(client, Agrees, "the maps agree");
            var place = new Vec2(85, 90);
            Check.Same(new[] { fog.At(new Vec2(0, 50)), fog.At(place) }, new[] { FogMap.InSight, FogMap.Unexplored });
            Value flare = client.NewValue("Flare");
            flare["X"].Set(place.X);
            flare["Y"].Set(place.Y);
            client.Send(flare);
            Until(client, () => fog.At(place) == FogMap.Explored && Agrees(), "the flare has explored the place");
        }

        /// <summary>
        /// The server has entities that move steadily. The frames take in pings, acknowledgements and the socket's queues.
        /// </summary>
        public static async Task AllocatesNothingOverASocket(string address)
        {
            using Client client = await Client.ConnectAsync(address);
            Until(client, () => client.IsComplete, "the entities have arrived");
            for (int clean = 0, frames = 0; clean < 250; frames++)
            {
                Check.That(frames < 3000, "the buffers stop growing");
                Thread.Sleep(5);
                long before = GC.GetAllocatedBytesForCurrentThread();
                client.Update();
                clean = GC.GetAllocatedBytesForCurrentThread() == before ? clean + 1 : 0;
            }
            Check.That(client.State == ClientState.Connected && client.Entities.Count > 0, "it has followed the server");
        }

        public static Task RunsTheManualsLines(string address) => Manual.Guide.Run(address);

        /// <summary>Runs frames in real time.</summary>
        private static void Until(Client client, Func<bool> done, string what)
        {
            for (var waited = Stopwatch.StartNew(); !done(); client.Update())
            {
                Check.That(client.Ending == null && waited.Elapsed.TotalSeconds < 60, $"{what} ({client.Ending?.Message})");
                Thread.Sleep(5);
            }
        }

        private static async Task<SessionEndedException> Failure(string address, ClientOptions options)
        {
            try
            {
                (await Client.ConnectAsync(address, options)).Dispose();
            }
            catch (SessionEndedException ending)
            {
                return ending;
            }
            throw new InvalidOperationException("the client is admitted");
        }

        private static List<Entity> Named(Client client, string template) =>
            client.Entities.Where(entity => entity.Template == template).ToList();

        private static double Crc32(ReadOnlySpan<byte> bytes)
        {
            uint sum = uint.MaxValue;
            foreach (byte each in bytes)
            {
                sum ^= each;
                for (int bit = 0; bit < 8; bit++)
                {
                    sum = sum >> 1 ^ (sum & 1) * 0xedb88320;
                }
            }
            return ~sum;
        }

        /// <summary>Dials one address at first, and another from then on.</summary>
        private sealed class Relay : IDialer
        {
            private readonly string[] addresses;
            private int dials;

            public Relay(string[] addresses)
            {
                this.addresses = addresses;
            }

            public IConnection Dial() => new WebSocketDialer(addresses[Math.Min(dials++, 1)]).Dial();
        }
    }
}
