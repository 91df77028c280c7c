using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>Times the frames of a session that the Go benchmark has recorded, and prints its figures for that to read.</summary>
    internal static class Bench
    {
        /// <summary>A lap is a server tick's frames, so that each has its share of decoding.</summary>
        private const int FramesInLap = 3;

        public static void Replay(string file)
        {
            var recording = Json.Parse(File.ReadAllText(file));
            var script = new Script(Golden.SchemaOf(recording["fingerprint"])) { Sent = null };
            Client client = script.Client;
            using var stage = new Stage(client);
            stage.UseActors(new Puppeteer());
            stage.AddLook(new LookStyle
            {
                High = new DetailBand { To = 20, Unseen = 10, Max = 8, Actor = "person" },
                Medium = new DetailBand
                {
                    To = 80,
                    Unseen = 40,
                    Max = 200,
                    Model = new Model("near", keepsPrevious: true, loops: Array.Empty<double>()),
                },
                Low = new DetailBand { To = 5000, Model = new Model("far", keepsPrevious: true) },
                Radius = 1,
            }, "person");
            bool staged = recording["staged"].Flag;
            IReadOnlyList<Json> frames = recording["frames"].Items;
            int warmUp = (int)recording["warmUp"].Number;
            double[] laps = new double[(frames.Count - warmUp) / FramesInLap];
            long allocated = 0;
            for (int i = 0; i < warmUp + laps.Length * FramesInLap; i++)
            {
                SessionTests.Feed(script, frames[i]);
                long before = GC.GetAllocatedBytesForCurrentThread();
                long start = Stopwatch.GetTimestamp();
                client.Update();
                if (staged)
                {
                    Show(stage, script.Now.TotalSeconds);
                }

                if (i < warmUp)
                {
                    continue;
                }

                laps[(i - warmUp) / FramesInLap] += (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;
                allocated += GC.GetAllocatedBytesForCurrentThread() - before;
            }
            Check.Same(client.Ending?.Message, null);
            Array.Sort(laps);
            int shown = staged ? stage.Batches.ToArray().Sum(batch => batch.Count) : client.Entities.Count;
            Console.WriteLine(
                FormattableString.Invariant($"{1000 * laps[laps.Length / 2] / FramesInLap} ms {allocated} bytes {shown} shown"));
        }

        private static void Show(Stage stage, double now)
        {
            stage.Origin = new Vec3(50, 0).Turned(now / 10);
            stage.SetViewer(new Viewer { Position = stage.Origin, Forward = new Vec3(1, 0).Turned(now / 2) });
            stage.Update();
        }

        /// <summary>Its actors are made beforehand, so that they do not count as the stage's allocation.</summary>
        private sealed class Puppeteer : IActorHost<object>
        {
            private readonly Stack<object> puppets = new(Enumerable.Range(0, 64).Select(_ => new object()));

            public object Spawn(string kind) => puppets.Pop();

            public void Release(object actor) => puppets.Push(actor);

            public bool Enable(object actor, bool light) => true;

            public bool IsLoaded(in Vec3 position) => true;

            public void Bind(object actor, Entity entity)
            {
            }

            public void Move(object actor, in EnginePose pose)
            {
            }

            public void Disable(object actor)
            {
            }
        }
    }
}
