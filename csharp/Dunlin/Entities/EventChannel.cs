using System;

namespace Dunlin
{
    /// <summary>Something that happened on the server.</summary>
    public readonly struct GameEvent<T>
    {
        internal GameEvent(T value, Entity source, double time)
        {
            Value = value;
            Source = source;
            Time = time;
        }

        /// <summary>
        /// What happened. A <see cref="Dunlin.Value"/>, a list or a dictionary here is used again for the next event, so copy any that you
        /// keep.
        /// </summary>
        public T Value { get; }

        /// <summary>The entity that it came from, if there is one and the client has it.</summary>
        public Entity Source { get; }

        /// <summary>The game's time, in seconds, of the tick in which it happened.</summary>
        public double Time { get; }
    }

    /// <summary>The events of one type. <see cref="Client.Events{T}"/> and <see cref="Client.Events(string)"/> return it.</summary>
    public sealed class EventChannel<T>
    {
        internal EventChannel()
        {
        }

        /// <summary>The drawn world has reached the time of an event.</summary>
        public event Action<GameEvent<T>>? Received;

        internal void Tell(in GameEvent<T> happening) => Received?.Invoke(happening);
    }
}
