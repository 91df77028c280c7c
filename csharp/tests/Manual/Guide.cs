using System;
using System.Threading.Tasks;
using Dunlin.Tests.Typed;

namespace Dunlin.Tests.Manual
{
    /// <summary>The lines that the manual quotes. They run against the server in web/test/game.</summary>
    internal static class Guide
    {
        public static async Task Run(string address)
        {
            var options = new ClientOptions { Schema = Game.Schema };
            using Client client = await Client.ConnectAsync(address, options);

            Predict(client);
            client.Events<Said>().Received += _ => WithoutStructs(client);

            ComponentTable<Health> healths = client.Components<Health>();
            client.Entities.Added += entity => Console.WriteLine($"a {entity.Template} has arrived");
            healths.Changed += entity => Console.WriteLine($"{entity} has {healths[entity].HP} left");
            client.Events<Said>().Received += said => Console.WriteLine(said.Value.Text);
            client.Refused += refusal => Console.WriteLine(refusal.Text);

            client.Send(new Say { Text = "hello" });
            client.Look(new Viewpoint { Center = new Vec2(10, 20), Radius = 40 });

            while (client.Update())
            {
                DrawAll(client, healths);
                await Task.Delay(16);
            }

            Console.WriteLine(client.Ending.Message);
            Check.Same(client.Ending.Cause, EndCause.Kicked);
        }

        private static void DrawAll(Client client, ComponentTable<Health> healths)
        {
            ReadOnlySpan<DrawnPose> poses = client.Entities.Drawn;
            ReadOnlySpan<bool> placed = client.Entities.Placed;
            ReadOnlySpan<Health> health = healths.Values;
            for (int row = 0; row < poses.Length; row++)
            {
                if (placed[row])
                {
                    Draw(poses[row].Position, poses[row].Heading, health[row].HP);
                }
            }
        }

        private static void Predict(Client client)
        {
            Prediction<Runner> hero = client.Predict((ref Placement pose, ref Runner runner, in Controls controls, double seconds) =>
            {
                runner.Velocity += (controls.Move * 6 - runner.Velocity) * 0.25;
                pose.Position += new Vec3(runner.Velocity.X, runner.Velocity.Y) * seconds;
                pose.Heading += controls.Move.X * seconds;
            });
            var stick = new Vec2(0, 1);
            client.SetInput(new Controls { Move = stick }); // what is held, before each update
            client.SendInput(new Controls { Move = stick, Fire = true }); // a click, which stands for one whole tick
            Check.That(!hero.IsActive, "prediction begins with an update");
        }

        private static void WithoutStructs(Client client)
        {
            ComponentTable cargoes = client.Components("Cargo");
            foreach (Entity entity in client.Entities)
            {
                if (cargoes.Get(entity) is Value cargo)
                {
                    Console.WriteLine($"{cargo["Tons"].AsDouble()} tons of {cargo["Kind"].AsText()}");
                }
            }

            Value say = client.NewValue("Say");
            say["Text"].Set("kick");
            say["To"].Add().Set(client.Entities[0].Id);
            client.Send(say);
        }

        private static void Draw(Vec3 position, double heading, int health) =>
            Check.That(position.IsFinite && Math.Abs(heading) <= Math.PI && health >= 0, "a pose can be drawn");
    }
}
