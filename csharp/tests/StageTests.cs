using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    internal static class StageTests
    {
        private static readonly Model Hull = new("hull");

        [Test]
        public static void EachBandShowsItsOwnAndCapsHoldTheNearest()
        {
            var scene = new Scene(new LookStyle
            {
                High = new DetailBand { To = 10, Max = 2, Actor = "sloop" },
                Medium = new DetailBand { To = 20, Max = 3, Model = new Model("rigged") },
                Low = new DetailBand { To = 50, Model = Hull },
            }, 9, 8, 1, 7, 2, 15, 40, 60);
            scene.Run(2);
            Check.Same(scene.Levels(), "Medium Medium High Medium High Low Low Off");
            Check.Same(scene.Instances(), "rigged 3, hull 2");
            Check.Same(scene.TakeCalls(), "spawn sloop, bind 0 to 3, spawn sloop, bind 1 to 5, enable 0, enable 1");
            Check.That(
                scene.Cast.ActorOf(scene.Entity(3)) == "0" && scene.Cast.EntityOf("1") == scene.Entity(5),
                "actors and entities know each other");
        }

        [Test]
        public static void CapsHoldTheBestOfManyInAnyOrder()
        {
            var random = new Random(2);
            double[] places = Enumerable.Range(1, 300).OrderBy(_ => random.Next()).Select(n => n / 10.0).ToArray();
            var scene = new Scene(
                new LookStyle { High = new DetailBand { To = 90, Max = 17 }, Low = new DetailBand { To = 99, Max = 100 } },
                places);
            scene.Run(1);
            Check.Same(scene.Levels(), string.Join(" ", places.Select(x => x < 1.75 ? "High" : x < 11.75 ? "Low" : "Off")));
        }

        [Test]
        public static void AnEntityDropsOnlyAfterHysteresisAndHoldAndItsActorIsUsedAgain()
        {
            var scene = new Scene(
                new LookStyle { High = new DetailBand { To = 10, Actor = "sloop" }, Low = new DetailBand { To = 50, Model = Hull } },
                5,
                30);
            scene.Run(1);
            Check.Same(scene.Instances(), "hull 2", "a model stands in: ");
            scene.Move(1, 10.9).Run(30);
            Check.Same(scene.Levels(), "High Low");
            scene.Move(1, 11.1).Run(9);
            Check.Same(scene.Levels(), "High Low");
            scene.Run(3).Move(2, 3).Run(2);
            Check.Same(scene.Levels(), "Low High");
            scene.Script.Say(Draft.Frame(2).Leave(2));
            scene.Run(1).Stage.Dispose();
            Check.Same(scene.TakeCalls(), "spawn sloop, bind 0 to 1, enable 0, disable 0, bind 0 to 2, enable 0, disable 0, release 0");
        }

        [Test]
        public static void SpawningKeepsToItsBudgetAndWaitsAfterAFailure()
        {
            var scene = new Scene(new LookStyle { High = new DetailBand { To = 10, Actor = "sloop" } }, 4, 3, 2, 1) { Fails = true };
            scene.Cast.SpawnBudget = 2;
            Check.Same(scene.Run(3).TakeCalls(), "spawn sloop");
            scene.Fails = false;
            Check.Same(scene.Run(1).TakeCalls(), "spawn sloop, bind 0 to 4, spawn sloop, bind 1 to 3");
        }

        [Test]
        public static void WhatIsOutOfViewEndsSooner()
        {
            var scene = new Scene(new LookStyle { Low = new DetailBand { To = 50, Unseen = 10, Model = Hull }, Radius = 1 }, 30, -30, -5);
            scene.Stage.SetViewer(new Viewer { Forward = new Vec3(1, 0), FieldOfView = 1 });
            Check.Same(scene.Run(1).Levels(), "Low Off Low");
            scene.Stage.SetViewer(new Viewer { Position = new Vec3(-30, 0, 20), Forward = new Vec3(0, 0, -1), Height = 10 });
            Check.Same(scene.Run(12).Levels(), "Off Low Off");
        }

        [Test]
        public static void ABatchHasBothMatricesAndItsFloats()
        {
            var scene = new Scene(
                new LookStyle { Low = new DetailBand { To = 50, Model = new Model("hull", 1, true, new List<double> { 0.04 }) } },
                3);
            scene.Run(1).Stage.FloatsOf(scene.Entity(1))[0] = 7;
            scene.Stage.Origin = new Vec3(1, 0);
            Batch batch = scene.Move(1, 5).Run(1).Stage.Batches[0];
            Check.Same(new[] { batch.PreviousMatrices[12], batch.Matrices[12], batch.Rows[0] }, new List<int> { 2, 4, 0 });
            Check.Same(batch.Floats.ToArray(), new List<double> { 0, 0.02, 0, 7 }, "", 1e-6);
            scene.Stage.SwapModel(
                scene.Entity(1),
                DetailLevel.Low,
                new Model(new[] { new ModelPart("wreck"), new ModelPart("smoke", 0.95) }));
            Check.Same(scene.Run(1).Instances(), "wreck 1");
        }

        [Test]
        public static void AStyleThatMakesNoSenseIsRefused()
        {
            using var stage = new Stage(new Script().Client);
            Check.Throws<ArgumentException>(
                () => stage.AddLook(new LookStyle { High = new DetailBand { Model = Hull } }, "a"),
                "High: To is zero");
            Check.Throws<ArgumentException>(
                () => stage.AddLook(new LookStyle { High = new DetailBand { To = 9 }, Low = new DetailBand { To = 5 } }, "a"),
                "Low: To must");
            Check.Throws<ArgumentException>(() => stage.SetViewer(new Viewer { FieldOfView = 60 }), "radians");
        }

        [Test]
        public static void AModelFacesItsHeadingInEachEnginesSpace()
        {
            var north = new DrawnPose { Position = new Vec3(1, 2, 3), Heading = Math.PI / 2 };
            EnginePose unity = EngineSpace.Unity.PoseOf(north, Quat.Identity, Vec3.One, default);
            EnginePose godot = EngineSpace.Godot.PoseOf(north, Quat.Identity, Vec3.One, default);
            Check.Same(new object[] { unity.Position, unity.Rotation }, new object[] { new Vec3(1, 3, 2), Quat.Identity }, "", 1e-12);
            Check.Same(
                new[] { godot.Position, godot.Rotation.Rotate(new Vec3(0, 0, 1)) },
                new[] { new Vec3(1, 3, -2), new Vec3(0, 0, -1) },
                "",
                1e-12);
        }

        [Test]
        public static void PosesAndMatricesPutAModelsPointsWhereDunlinHasThem()
        {
            var random = new Random(3);
            Vec3 Any() => new(random.NextDouble() * 4 - 2, random.NextDouble() * 4 - 2, random.NextDouble() * 4 - 2);
            for (int round = 0; round < 300; round++)
            {
                var space = (EngineSpace)(round % 3);
                bool upright = round % 2 == 0;
                (Vec3 point, Vec3 origin, Vec3 scale, Quat rotation) = (
                    Any(),
                    Any(),
                    upright ? Vec3.One : Any(),
                    upright ? Quat.Identity : Quat.About(Any()));
                var drawn = new DrawnPose { Position = Any(), Heading = Angle.Wrap(3 * Any().X) };
                Vec3 want = space.ToEngine(drawn.Position - origin + rotation.Rotate(Scaled(point, scale)).Turned(drawn.Heading));
                // The model's front is +Z in both engines, and its left is −X in Unity and +X in Godot.
                Vec3 own = space == EngineSpace.Dunlin
                    ? point
                    : new Vec3(space == EngineSpace.Unity ? -point.Y : point.Y, point.Z, point.X);
                EnginePose pose = space.PoseOf(drawn, rotation, scale, origin);
                Check.Same(pose.Position + pose.Rotation.Rotate(Scaled(own, pose.Scale)), want, $"the pose in {space}", 1e-9);
                ModelTransform transform = default;
                if (upright)
                {
                    transform.Set(drawn);
                }
                else
                {
                    transform.Set(drawn, rotation, scale);
                }

                float[] matrix = new float[16];
                transform.Write(space, origin, matrix, 0);
                double Row(int row) =>
                    new[] { own.X, own.Y, own.Z, 1 }.Select(
                        (part, column) => part * matrix[space == EngineSpace.Godot ? 4 * row + column : 4 * column + row]).Sum();
                Check.Same(new Vec3(Row(0), Row(1), Row(2)), want, $"the matrix in {space}", 1e-5);
                Check.Same(space.ToEngine(space.FromEngine(want.X, want.Y, want.Z)), want);
            }
        }

        private static Vec3 Scaled(Vec3 point, Vec3 scale) => new(point.X * scale.X, point.Y * scale.Y, point.Z * scale.Z);

        /// <summary>
        /// Entities along the X axis, with ids from 1, a viewer at the origin, and a host that notes its calls. A frame lasts 0.1 s.
        /// </summary>
        private sealed class Scene : IActorHost<string>
        {
            private readonly List<string> calls = new();
            private int spawned;

            public Scene(LookStyle style, params double[] places)
            {
                BitWriter frame = Draft.Frame(1).Template();
                for (int i = 0; i < places.Length; i++)
                {
                    frame.Enter(i + 1, places[i]);
                }

                Stage = new Stage(Script.Greet().Say(frame).Client);
                Stage.AddLook(style, "bird");
                Stage.SetViewer(default);
                Cast = Stage.UseActors(this);
            }

            public Script Script { get; } = new();

            public Stage Stage { get; }

            public Cast<string> Cast { get; }

            public bool Fails { get; set; }

            public Entity Entity(uint id) => Script.Client.Entities.Find(id);

            public Scene Move(int id, double x)
            {
                Script.Say(Draft.Frame(2).Teleport(id, x));
                return this;
            }

            public Scene Run(int frames)
            {
                for (; frames > 0; frames--)
                {
                    Script.Now += TimeSpan.FromMilliseconds(100);
                    Check.Same(Script.Update().Ending?.Message, null);
                    Stage.Update();
                }
                return this;
            }

            public string Levels() =>
                string.Join(" ", Enumerable.Range(1, Script.Client.Entities.Count).Select(id => Stage.LevelOf(Entity((uint)id))));

            public string Instances() =>
                string.Join(
                    ", ",
                    Stage.Batches.ToArray()
                        .Where(batch => batch.Count > 0)
                        .Select(batch => $"{string.Join("+", batch.Parts.Select(part => part.Name))} {batch.Count}"));

            public string TakeCalls()
            {
                string taken = string.Join(", ", calls);
                calls.Clear();
                return taken;
            }

            public string Spawn(string kind)
            {
                calls.Add($"spawn {kind}");
                return Fails ? null : $"{spawned++}";
            }

            public void Bind(string actor, Entity entity) => calls.Add($"bind {actor} to {entity.Id}");

            public void Move(string actor, in EnginePose pose) => Check.Same(pose.Position, Cast.EntityOf(actor).Drawn.Position);

            public bool Enable(string actor, bool light)
            {
                calls.Add($"enable {actor}");
                return true;
            }

            public void Disable(string actor) => calls.Add($"disable {actor}");

            public void Release(string actor) => calls.Add($"release {actor}");

            public bool IsLoaded(in Vec3 position) => true;
        }
    }
}
