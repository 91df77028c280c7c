namespace Dunlin
{
    /// <summary>
    /// Makes and moves a renderer's own objects. The stage remembers which is whose, so a host keeps nothing for an entity.
    /// An actor is spawned, then bound, moved, enabled and disabled any number of times, and last released.
    /// All calls come from <see cref="Stage.Update"/> and <see cref="Stage.Dispose"/>.
    /// </summary>
    public interface IActorHost<TActor> where TActor : class
    {
        /// <summary>Returns a new, hidden actor of a kind, or null if that fails. It is called when the pool has none.</summary>
        TActor? Spawn(string kind);

        /// <summary>Sets up an actor, new or from the pool, for an entity. It stays hidden.</summary>
        void Bind(TActor actor, Entity entity);

        /// <summary>Gives an actor its pose, in each frame after that in which it was bound.</summary>
        void Move(TActor actor, in EnginePose pose);

        /// <summary>
        /// Shows an actor in its full or its light form. If the actor is not ready, it changes nothing and returns false, and is called
        /// again in the next frame.
        /// </summary>
        bool Enable(TActor actor, bool light);

        /// <summary>Hides an actor, and undoes <see cref="Bind"/>. Its entity may no longer exist.</summary>
        void Disable(TActor actor);

        /// <summary>Destroys a disabled actor that the pool has no room for.</summary>
        void Release(TActor actor);

        /// <summary>
        /// Says whether the world is loaded at a point of the renderer's space. Where it is not, entities are drawn as instances.
        /// </summary>
        bool IsLoaded(in Vec3 position);
    }
}
