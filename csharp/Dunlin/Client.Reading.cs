using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Drawing;
using Dunlin.Internal;

namespace Dunlin
{
    public sealed partial class Client
    {
        /// <summary>The entities that it holds.</summary>
        public EntityTable Entities => engine.World.Entities;

        /// <summary>The types that it sees: those of <see cref="ClientOptions.Schema"/>, or else the server's.</summary>
        /// <exception cref="InvalidOperationException">It has none of its own, and has not joined yet.</exception>
        public Schema Schema =>
            engine.Schema
            ?? throw new InvalidOperationException(
                "The schema is not known until the client has joined. Wait for that, or set ClientOptions.Schema.");

        /// <summary>The latest overview, if the server sends one. It is valid until the next update.</summary>
        public ReadOnlySpan<OverviewCount> Overview => engine.Mirror == null ? default : engine.Mirror.Overview.Latest;

        /// <summary>The map of the fog. From the first time that it is got, each update keeps it up to date.</summary>
        public FogMap Fog => engine.Fog;

        /// <summary>Says whether the server has a type. Before the client has joined, that is false.</summary>
        public bool ServerHas(string type) => engine.Schema?.Find(type) is SchemaType own && engine.World.Catalog?.ServedFor(own) != null;

        /// <summary>Returns a component of all entities, as generated structs. Each call returns the same table.</summary>
        public ComponentTable<T> Components<T>() where T : struct, IComponentRecord =>
            engine.World.TableOf<T>(Own(default(T).Type, SchemaKind.Component));

        /// <summary>Returns a component of all entities, by its name. Each call returns the same table.</summary>
        public ComponentTable Components(string name) => engine.World.TableOf(Own(name, SchemaKind.Component));

        /// <summary>Returns the events of a type, as generated structs. Each call returns the same channel.</summary>
        public EventChannel<T> Events<T>() where T : struct, IEventRecord =>
            engine.World.ChannelOf<T>(Own(default(T).Type, SchemaKind.Event));

        /// <summary>Returns the events of a type, by its name. Each call returns the same channel.</summary>
        public EventChannel<Value> Events(string name) => engine.World.ChannelOf(Own(name, SchemaKind.Event));

        /// <summary>Sets how entities are smoothed that have no style of their own or of their template's.</summary>
        public void SetStyle(SmoothingStyle style) => engine.Smoother.DefaultStyle = new Smoothing(style);

        /// <summary>Sets how a template's entities are smoothed, those that are there and those to come.</summary>
        public void SetStyle(string template, SmoothingStyle style)
        {
            var smoothing = new Smoothing(style);
            engine.Smoother.SetStyle(template, smoothing);
            if (engine.Mirror?.Roster.Templates.FirstOrDefault(each => each.Name == template) is not Template known)
            {
                return;
            }

            known.Style = smoothing;
            foreach (Held held in engine.World.Rows.Entities.Values)
            {
                if (held.Template == known && held.GoneAt == null)
                {
                    held.Rows.Styles.Items[held.Row] = smoothing;
                }
            }
        }

        /// <summary>Sets how one entity is smoothed.</summary>
        public void SetStyle(Entity entity, SmoothingStyle style) => engine.World.Rows.Styles[entity] = new Smoothing(style);

        /// <summary>Fills a list with the leg that an entity is on, and those that are planned for the next second.</summary>
        public void GetRoute(Entity entity, List<Leg> route)
        {
            route.Clear();
            if (entity.Placed is not Held held)
            {
                return;
            }

            route.Add(held.Leg);
            if (!held.Has(Traits.Led) && held.GoneAt == null)
            {
                engine.Mirror!.Movement.AddPlannedLegs(held, route);
            }
        }

        private SchemaType Own(string name, SchemaKind kind) =>
            Own(Schema.Find(name) ?? throw new ArgumentException($"The schema has no type {name}.", nameof(name)), kind);

        private SchemaType Own(SchemaType? type, SchemaKind kind)
        {
            if (type == null)
            {
                throw new ArgumentException("The value is only a part of one. Start from SchemaType.NewValue.");
            }

            if (engine.Schema?.Find(type.Name) != type)
            {
                throw new InvalidOperationException(
                    $"This {type.Name} is not of the client's schema. For generated types, set ClientOptions.Schema to Game.Schema.");
            }
            return type.Kind == kind ? type : throw new ArgumentException($"{type.Name} is of the kind {type.Kind}, and not {kind}.");
        }
    }
}
