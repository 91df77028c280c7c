using System;
using Dunlin.Internal;

namespace Dunlin
{
    /// <summary>
    /// Moves a hero on by one input, which lasts some seconds. It must do just what the server's step does, and change nothing but its
    /// arguments.
    /// </summary>
    public delegate void HeroStep<TState, TInput>(ref Placement pose, ref TState state, in TInput input, double seconds);

    /// <summary>The player's hero, as its inputs will have left it.</summary>
    public sealed class Prediction<TState>
    {
        private readonly Hero hero;
        private readonly Func<Value, TState> read;

        internal Prediction(Hero hero, Func<Value, TState> read)
        {
            this.hero = hero;
            this.read = read;
        }

        /// <summary>The hero, or the default while the client holds none.</summary>
        public Entity Entity => hero.Held;

        /// <summary>Whether the hero is being predicted. It is not if the server's build has another state, or lacks the input.</summary>
        public bool IsActive => hero.Predicted.Exists;

        /// <summary>The state after the latest input or, if the hero is not being predicted, by the server's latest word.</summary>
        public TState State => read(hero.State!);

        /// <summary>How often the server's word has changed the prediction. If this keeps rising, the two steps differ.</summary>
        public int Corrections => hero.Corrections;
    }
}
