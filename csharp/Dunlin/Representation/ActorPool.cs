using System;
using System.Collections.Generic;

namespace Dunlin.Internal
{
    /// <summary>What a stage knows of one of the host's objects.</summary>
    internal sealed class Actor<TActor> where TActor : class
    {
        public Actor(TActor body, ActorKind<TActor> kind)
        {
            Body = body;
            Kind = kind;
        }

        public TActor Body { get; }

        public ActorKind<TActor> Kind { get; }

        public Entity Entity { get; set; }

        public bool IsLight { get; set; }
    }

    internal sealed class ActorKind<TActor> where TActor : class
    {
        public ActorKind(string name)
        {
            Name = name;
        }

        public string Name { get; }

        public Stack<Actor<TActor>> Idle { get; } = new();

        /// <summary>
        /// When one may be spawned again. Waiting by kind keeps one that always fails from using up the budget of the others.
        /// </summary>
        public double RetryAt { get; set; } = double.NegativeInfinity;

        public bool IsAvailable(double now) => Idle.Count > 0 || now >= RetryAt;
    }

    /// <summary>Holds every actor from its spawning to its release.</summary>
    internal sealed class ActorPool<TActor> where TActor : class
    {
        private readonly IActorHost<TActor> host;
        private readonly Dictionary<string, ActorKind<TActor>> kinds = new(StringComparer.Ordinal);
        private readonly Dictionary<TActor, Actor<TActor>> actors = new();

        public ActorPool(IActorHost<TActor> host)
        {
            this.host = host;
        }

        public Entity EntityOf(TActor body) => actors.GetValueOrDefault(body)?.Entity ?? default;

        public ActorKind<TActor> KindOf(string name)
        {
            if (!kinds.TryGetValue(name, out ActorKind<TActor>? kind))
            {
                kinds[name] = kind = new ActorKind<TActor>(name);
            }

            return kind;
        }

        /// <summary>Returns an idle actor or a new one, or null if the host fails.</summary>
        public Actor<TActor>? Take(ActorKind<TActor> kind, double retryAt)
        {
            if (kind.Idle.Count > 0)
            {
                return kind.Idle.Pop();
            }

            if (host.Spawn(kind.Name) is not TActor body)
            {
                kind.RetryAt = retryAt;
                return null;
            }
            var actor = new Actor<TActor>(body, kind);
            return actors.TryAdd(body, actor)
                ? actor
                : throw new InvalidOperationException($"Spawn returned a {kind.Name} that it had returned before.");
        }

        /// <summary>Empties a place, and keeps the actor that was in it, if any.</summary>
        public void Retire(ref Actor<TActor>? place)
        {
            if (place is not Actor<TActor> actor)
            {
                return;
            }

            place = null;
            actor.Kind.Idle.Push(actor);
            host.Disable(actor.Body);
            actor.Entity = default;
        }

        /// <summary>Releases the idle actors beyond those to keep of each kind, as far as a budget goes.</summary>
        public void Trim(int keep, int budget)
        {
            foreach (ActorKind<TActor> kind in kinds.Values)
            {
                for (; kind.Idle.Count > keep && budget > 0; budget--)
                {
                    TActor body = kind.Idle.Pop().Body;
                    actors.Remove(body);
                    host.Release(body);
                }
            }
        }
    }
}
