using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Tests.Typed;

namespace Dunlin.Tests
{
    /// <summary>
    /// Notes all that a client shows, as the observer in web/test/game does of a Go client. It reads by the generated structs.
    /// </summary>
    internal sealed class Observer
    {
        private readonly Client client;
        private readonly Prediction<Runner> hero;
        private readonly FieldColumn heat;
        private readonly FieldColumn aim;

        public Observer(Client client)
        {
            this.client = client;
            hero = client.Predict<Runner, Controls>(Step);
            heat = client.Components<Turret>().Eased("Heat", 0.2);
            aim = client.Components<Turret>().Eased("Aim", 0.1, angle: true);
            string[] reasons = { "out of view", "hidden", "destroyed" };
            client.Entities.Added += entity => Tell("add", entity.Id, entity.Template);
            client.Entities.Removed += (entity, reason) => Tell("remove", entity.Id, reasons[(int)reason]);
            client.Refused += refusal => Tell("refusal", refusal.Command, refusal.Text);
            client.Components<Health>().Changed += TellChange<Health>;
            client.Components<Cargo>().Changed += TellChange<Cargo>;
            client.Components<Elite>().Changed += TellChange<Elite>;
            client.Components<Stock>().ItemChanged += (entity, item) =>
            {
                // Lists are left out, since two clients may align them differently.
                if (item.Key != null)
                {
                    Tell(item.Field, entity.Id, item.Change.ToString().ToLowerInvariant(), item.Index, item.Key.Plain());
                }
            };
            client.Events<Shot>().Received += shot => Tell(
                "Shot",
                shot.Source.Id,
                shot.Time,
                Plain(shot.Value, id => client.Entities.Find(id).Id));
            client.Events<Said>().Received += said => Tell(
                "Said",
                said.Source.Id,
                said.Time,
                Plain(said.Value, id => client.Entities.Find(id).Id));
        }

        /// <summary>The callbacks since it was last cleared.</summary>
        public List<object[]> Told { get; } = new();

        /// <summary>The same as the step in web/test/game.</summary>
        public static void Step(ref Placement pose, ref Runner runner, in Controls controls, double seconds)
        {
            runner.Velocity += (controls.Move * 6 - runner.Velocity) * 0.25;
            pose.Position += new Vec3(runner.Velocity.X * seconds, runner.Velocity.Y * seconds);
            pose.Heading += controls.Move.X * seconds;
        }

        /// <summary>Returns the count of entities, and the sums of their drawn and true positions.</summary>
        public double[] Summary()
        {
            Vec3 drawn = default;
            Vec3 truth = default;
            for (int row = 0; row < client.Entities.Count; row++)
            {
                drawn += client.Entities.Drawn[row].Position;
                truth += client.Entities.TruePoses[row].Position;
            }
            return new[] { client.Entities.Count, drawn.X, drawn.Y, drawn.Z, truth.X, truth.Y, truth.Z };
        }

        public Dictionary<string, object> Snapshot()
        {
            var entities = new Dictionary<string, object>();
            var leaving = new List<uint>();
            foreach (Entity entity in client.Entities)
            {
                if (entity.Id == 0)
                {
                    continue;
                }

                entities[$"{entity.Id}"] = Describe(entity);
                if (HeldId(entity.Id) == 0)
                {
                    leaving.Add(entity.Id);
                }
            }
            return new Dictionary<string, object>
            {
                ["entities"] = entities,
                ["leaving"] = leaving.OrderBy(id => id).ToList(),
                ["overview"] = client.Overview.ToArray()
                    .Select(count => new[] { count.Min.X, count.Min.Y, count.Side, count.Team ?? -1, count.Count })
                    .ToList(),
                ["hero"] = new[] { hero.Entity.Id, hero.Corrections, Plain(hero.State, HeldId) },
            };
        }

        private static object Plain<T>(T record, Func<uint, uint> shownId) where T : struct, IRecord
        {
            Value value = record.Type.NewValue();
            record.Write(value);
            return value.Plain(shownId);
        }

        private uint HeldId(uint id) => client.Engine.World.Rows.ById.ContainsKey(id) ? id : 0;

        private object Plain<T>(Entity entity) where T : struct, IComponentRecord =>
            client.Components<T>().Present[entity.Row] ? Plain(client.Components<T>()[entity], HeldId) : null;

        private void Tell(params object[] news) => Told.Add(news);

        /// <summary>It leaves out a repeat, since a client may tell of one value once or for each of its records.</summary>
        private void TellChange<T>(Entity entity) where T : struct, IComponentRecord
        {
            object[] news = { typeof(T).Name, entity.Id, Plain<T>(entity) };
            if (Told.Count == 0 || Check.Show(Told[Told.Count - 1]) != Check.Show(news))
            {
                Told.Add(news);
            }
        }

        private Dictionary<string, object> Describe(Entity entity)
        {
            var shown = new Dictionary<string, object>
            {
                ["template"] = entity.Template,
                ["Health"] = Plain<Health>(entity),
                ["Cargo"] = Plain<Cargo>(entity),
                ["Target"] = client.Engine.World.Rows.ById.GetValueOrDefault(entity.Id) == entity.Self ? Plain<Target>(entity) : null,
                ["Elite"] = Plain<Elite>(entity),
                ["Hull"] = Plain<Hull>(entity),
                ["Runner"] = Plain<Runner>(entity),
                ["Kept"] = Plain<Kept>(entity),
                ["Waypoints"] = Plain<Waypoints>(entity),
                ["eased"] = client.Components<Turret>().Has(entity) ? new[] { heat[entity], aim[entity] } : null,
            };
            if (client.Components<Stock>().TryGet(entity, out Stock stock))
            {
                object prices = client.Components("Stock").Get(entity)["Prices"].Plain();
                shown["Stock"] = new[] { stock.Tiles.Count, stock.Tiles.Select((tile, i) => (i + 1L) * tile).Sum(), prices, stock.Sold };
            }
            if (client.Entities.Placed[entity.Row])
            {
                DescribePose(entity, shown);
            }

            return shown;
        }

        private static void DescribePose(Entity entity, Dictionary<string, object> shown)
        {
            DrawnPose drawn = entity.Drawn;
            Placement truth = entity.TruePose;
            Vec3 way = drawn.Velocity * 0.1;
            shown["drawn"] =
                new[] { drawn.Position.X, drawn.Position.Y, drawn.Position.Z, way.X, way.Y, way.Z, Math.Cos(drawn.Heading), Math.Sin(drawn.Heading) };
            shown["true"] =
                new[] { truth.Position.X, truth.Position.Y, truth.Position.Z, Math.Cos(truth.Heading), Math.Sin(truth.Heading) };
            shown["parent"] = entity.Parent.Exists ? entity.Parent.Id : null;
            shown["rotation"] = entity.Self.HasRotation ? entity.TrueRotation : null;
            Leg leg = entity.Leg;
            shown["drive"] = leg.IsDriven ? new object[] { new[] { leg.Speed, leg.Accel, leg.TurnRate }, leg.Stops } : null;
            Quat rotation = entity.DrawnRotation;
            Vec3 scale = entity.DrawnScale;
            bool shaped = entity.Self.DrawsRotation || entity.Self.HasScale;
            shown["shape"] = shaped ? new[] { rotation.X, rotation.Y, rotation.Z, rotation.W, scale.X, scale.Y, scale.Z } : null;
        }
    }
}
