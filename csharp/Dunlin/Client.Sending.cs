using System;
using System.Linq;

namespace Dunlin
{
    public sealed partial class Client
    {
        /// <summary>Returns a new command or input by its name, with every field zero or empty.</summary>
        public Value NewValue(string type) =>
            Schema.Find(type)?.NewValue() ?? throw new ArgumentException($"The schema has no type {type}.", nameof(type));

        /// <inheritdoc cref="Send(Value)"/>
        public long Send<T>(T command) where T : struct, ICommandRecord => Send(engine.World.Converter.Draft(command));

        /// <summary>Queues a command, which reaches the server's handler once and in order, also across a lost connection.</summary>
        /// <returns>Its number, which a <see cref="Refusal"/> refers to, or 0 if the session is over.</returns>
        /// <exception cref="ArgumentException">A value is outside its declared range, or the command is over the server's limit on
        /// size.</exception>
        /// <exception cref="InvalidOperationException">4 MiB of commands, or 16,384 of them, are waiting for the server.</exception>
        public long Send(Value command)
        {
            Own(command.Type, SchemaKind.Command);
            return engine.Outbox.Send(command);
        }

        /// <summary>Moves the views that the server lets roam, as far as it allows. It is cheap enough to call in every frame.</summary>
        public void Look(in Viewpoint view) => engine.Outbox.Look(view);

        /// <inheritdoc cref="SetInput(Value)"/>
        public void SetInput<T>(T input) where T : struct, IInputRecord => SetInput(engine.World.Converter.Draft(input));

        /// <summary>Says what the player's controls are, from now until the next call. Each tick gets one input of that.</summary>
        /// <exception cref="ArgumentException">A value is outside its declared range.</exception>
        public void SetInput(Value input)
        {
            Own(input.Type, SchemaKind.Input);
            engine.Inputs.Hold(input);
        }

        /// <inheritdoc cref="SendInput(Value)"/>
        public bool SendInput<T>(T input) where T : struct, IInputRecord => SendInput(engine.World.Converter.Draft(input));

        /// <summary>
        /// Has one tick take this input in place of what is held. Use it for a click, which may be over before the tick is.
        /// </summary>
        /// <returns>False if it was not taken, because eight are waiting for their tick.</returns>
        /// <exception cref="ArgumentException">A value is outside its declared range.</exception>
        public bool SendInput(Value input)
        {
            Own(input.Type, SchemaKind.Input);
            return engine.Inputs.SendOnce(input);
        }

        /// <summary>Has the player's hero move at once, by the same step as on the server.</summary>
        /// <typeparam name="TState">The component with all else that the motion depends on.</typeparam>
        /// <typeparam name="TInput">The schema's input.</typeparam>
        public Prediction<TState> Predict<TState, TInput>(HeroStep<TState, TInput> step)
            where TState : struct, IComponentRecord
            where TInput : struct, IInputRecord
        {
            TState stepped = default;
            TState shown = default;
            TInput controls = default;
            engine.Hero.Predict(
                Own(stepped.Type, SchemaKind.Component),
                Own(controls.Type, SchemaKind.Input),
                (ref Placement pose, ref Value state, in Value input, double seconds) =>
                {
                    stepped.Read(state);
                    controls.Read(input);
                    step(ref pose, ref stepped, controls, seconds);
                    stepped.Write(state);
                });
            return new Prediction<TState>(engine.Hero, state =>
            {
                shown.Read(state);
                return shown;
            });
        }

        /// <summary>Has the player's hero move at once, by a step that changes the fields of the state that it is given.</summary>
        /// <param name="state">The name of the component with all else that the motion depends on.</param>
        /// <param name="step">It does what the server's does.</param>
        public Prediction<Value> Predict(string state, HeroStep<Value, Value> step)
        {
            SchemaType input = Schema.Types.FirstOrDefault(type => type.Kind == SchemaKind.Input)
                ?? throw new InvalidOperationException("The schema has no input.");
            engine.Hero.Predict(Own(state, SchemaKind.Component), input, step);
            return new Prediction<Value>(engine.Hero, value => value);
        }
    }
}
