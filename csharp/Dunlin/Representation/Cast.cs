using System;
using System.Collections.Generic;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>Matches a host's actors to the entities whose bands ask for one. <see cref="Stage.UseActors"/> makes it.</summary>
    public sealed class Cast<TActor> : ICast where TActor : class
    {
        private readonly Stage stage;
        private readonly IActorHost<TActor> host;
        private readonly ActorPool<TActor> pool;
        private readonly Dictionary<Entity, Role> rolesByEntity = new();
        private readonly List<Role> roles = new();
        private readonly List<Role> requests = new();
        private readonly Stack<Role> spareRoles = new();

        internal Cast(Stage stage, IActorHost<TActor> host)
        {
            this.stage = stage;
            this.host = host;
            pool = new ActorPool<TActor>(host);
        }

        /// <summary>How many requests for an actor a frame serves, the most significant first.</summary>
        public int SpawnBudget { get; set; } = 4;

        /// <summary>How many actors a frame releases.</summary>
        public int ReleaseBudget { get; set; } = 4;

        /// <summary>How many disabled actors of each kind are kept.</summary>
        public int PoolSize { get; set; } = 32;

        /// <summary>For how long no actor of a kind is spawned after one has failed.</summary>
        public TimeSpan Retry { get; set; } = TimeSpan.FromMilliseconds(250);

        /// <summary>Returns the actor that shows an entity, or else the one that is bound to it and soon will, or null.</summary>
        public TActor? ActorOf(Entity entity) =>
            rolesByEntity.TryGetValue(entity, out Role? role) ? (role.Shown ?? role.Coming)?.Body : null;

        /// <summary>Returns the entity that an actor is bound to, or the default.</summary>
        public Entity EntityOf(TActor actor) => pool.EntityOf(actor);

        void ICast.Admit(Entity entity, ref Detail detail)
        {
            Role role = spareRoles.Count > 0 ? spareRoles.Pop() : new Role();
            role.Entity = entity;
            roles.Add(role);
            rolesByEntity[entity] = role;
            detail.IsCast = true;
        }

        void ICast.Update(double now)
        {
            requests.Clear();
            foreach (Role role in roles)
            {
                Direct(role, now);
            }

            Serve(now);
            Sweep();
            pool.Trim(Math.Max(0, PoolSize), ReleaseBudget);
        }

        void ICast.Close()
        {
            foreach (Role role in roles)
            {
                Dismiss(role);
            }

            roles.Clear();
            rolesByEntity.Clear();
            pool.Trim(0, int.MaxValue);
        }

        /// <summary>Brings an entity's actors a step nearer to what its band asks for.</summary>
        private void Direct(Role role, double now)
        {
            Detail detail = role.Entity.Placed == null ? default : stage.Details[role.Entity];
            DetailBand band = detail.Look?.Bands[detail.Level] ?? default;
            role.Wanted = band.Actor == null ? null : pool.KindOf(band.Actor);
            EnginePose pose = role.Wanted == null ? default : stage.Space.PoseOf(role.Entity, stage.Origin);
            if (role.Wanted == null || !host.IsLoaded(pose.Position))
            {
                Dismiss(role);
                return;
            }
            if (role.Coming?.Kind != role.Wanted)
            {
                pool.Retire(ref role.Coming);
            }

            if (role.Coming != null)
            {
                host.Move(role.Coming.Body, pose);
                if (Enable(role.Coming, band.Light))
                {
                    pool.Retire(ref role.Shown);
                    role.Shown = role.Coming;
                    role.Coming = null;
                    return;
                }
            }
            if (role.Shown != null)
            {
                host.Move(role.Shown.Body, pose);
            }

            if (role.Shown?.Kind == role.Wanted)
            {
                if (role.Shown.IsLight != band.Light)
                {
                    Enable(role.Shown, band.Light);
                }
            }
            else if (role.Coming == null && role.Wanted.IsAvailable(now))
            {
                role.Urgency = (detail.Significance, -detail.Distance);
                requests.Add(role);
            }
        }

        private bool Enable(Actor<TActor> actor, bool light)
        {
            bool ready = host.Enable(actor.Body, light);
            actor.IsLight = ready ? light : actor.IsLight;
            return ready;
        }

        private void Dismiss(Role role)
        {
            pool.Retire(ref role.Coming);
            pool.Retire(ref role.Shown);
        }

        private void Serve(double now)
        {
            for (int budget = SpawnBudget; budget > 0 && MostUrgent(now) is Role role; budget--)
            {
                role.Coming = pool.Take(role.Wanted!, now + Retry.TotalSeconds);
                if (role.Coming != null)
                {
                    role.Coming.Entity = role.Entity;
                    host.Bind(role.Coming.Body, role.Entity);
                }
            }
        }

        private Role? MostUrgent(double now)
        {
            Role? best = null;
            foreach (Role role in requests)
            {
                bool open = role.Coming == null && role.Wanted!.IsAvailable(now);
                if (open && (best == null || role.Urgency.CompareTo(best.Urgency) > 0))
                {
                    best = role;
                }
            }
            return best;
        }

        /// <summary>Tells the entities whether an actor shows them, and drops the roles that are done with.</summary>
        private void Sweep()
        {
            int kept = 0;
            for (int i = 0; i < roles.Count; i++)
            {
                Role role = roles[i];
                if (role.Entity.Exists)
                {
                    stage.Details[role.Entity].IsCast = role.Wanted != null;
                    stage.Details[role.Entity].IsActed = role.Shown != null;
                }
                if (role.Wanted != null)
                {
                    roles[kept++] = role;
                }
                else
                {
                    rolesByEntity.Remove(role.Entity);
                    spareRoles.Push(role);
                }
            }
            roles.RemoveRange(kept, roles.Count - kept);
        }

        /// <summary>This belongs to an entity that has an actor, or whose band asks for one.</summary>
        private sealed class Role
        {
            /// <summary>This one is enabled.</summary>
            public Actor<TActor>? Shown;

            /// <summary>This one is bound, and takes the other's place once it is ready.</summary>
            public Actor<TActor>? Coming;

            public Entity Entity { get; set; }

            public ActorKind<TActor>? Wanted { get; set; }

            public (double Significance, double Nearness) Urgency { get; set; }
        }
    }
}
