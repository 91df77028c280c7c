using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>Predicts one entity, and leads it from each tick's pose to the next.</summary>
    internal sealed class Hero
    {
        private readonly Engine engine;
        private readonly BitWriter toldState = new();
        private readonly BitWriter stateBits = new();
        private readonly BitWriter earlierBits = new();

        /// <summary>The input that the leg has taken account of.</summary>
        private readonly BitWriter aimed = new();
        private readonly BitReader reader = new();
        private HeroMessage told = new() { Tick = -1 };
        private bool isFresh;

        private HeroStep<Value, Value>? step;
        private Value? trial;
        private Value? input;

        /// <summary>Whether the server's state is encoded as the client's is, once that has been worked out.</summary>
        private bool? statesAgree;
        private int teleports;

        // The pose comes of all the inputs that have been made. It is in the frame of the parent, if there is one.
        private Placement pose;
        private Entity parent;

        // The leg gets to the goal at the time due.
        private Leg leg;
        private Placement goal;
        private double due;

        public Hero(Engine engine)
        {
            this.engine = engine;
        }

        public Entity Held { get; private set; }

        /// <summary>The same as Held, while that is predicted.</summary>
        public Entity Predicted { get; private set; }

        public Value? State { get; private set; }

        public int Corrections { get; private set; }

        private Welcome Welcome => engine.Session.Welcome!;

        private Converter Converter => engine.World.Converter;

        private Pairing StateForm => engine.World.Catalog!.PairingOf(State!.Type!)!;

        public void Predict(SchemaType stateType, SchemaType inputType, HeroStep<Value, Value> heroStep)
        {
            step = heroStep;
            State = stateType.NewValue();
            trial = stateType.NewValue();
            input = inputType.NewValue();
            statesAgree = null;
            isFresh = true;
        }

        public void Hear(BitReader message)
        {
            var news = HeroMessage.Read(message);
            if (news.Tick <= told.Tick)
            {
                return;
            }

            engine.Inputs.Answer(news.Input);
            told = news;
            toldState.Clear().Bytes(message.Bytes(message.Left / 8));
            isFresh = true;
        }

        /// <summary>Brings the hero up to date with the server and the controls, as of the last frame.</summary>
        public void Begin()
        {
            if (step == null)
            {
                return;
            }

            Dictionary<uint, Held> byId = engine.World.Rows.ById;
            double last = engine.Time - engine.Delta;
            Held = byId.GetValueOrDefault(told.Id)?.Entity.Placed?.Entity ?? default;
            Entity rides = byId.GetValueOrDefault(told.Parent)?.Entity ?? default;
            bool canPredict = CanPredict();
            if (!canPredict && Held.Live is Held held)
            {
                engine.World.Read(held.Parts, State!.Type!, State, kept: true);
            }
            // A rider's pose means nothing until its parent arrives.
            Entity entity = canPredict && (told.Parent == 0 || !rides.IsNone) ? Held : default;
            if (entity != Predicted && Predicted.Live is Held former)
            {
                engine.Smoother.Release(former, last);
            }

            if (!entity.IsNone && (isFresh || entity != Predicted || rides != parent))
            {
                Replay(entity, rides, last);
            }

            Predicted = entity;
            isFresh = false;
            // A change of the controls cannot wait for its tick. So head for where it will lead, and take the rest of this tick longer.
            if (!entity.IsNone && engine.Inputs.Next is InputRecord next && !next.HasValue(aimed) && last < engine.Inputs.Horizon)
            {
                Round(State!, trial!);
                aimed.Clear().Bytes(next.Value.Written);
                Head(Step(pose, trial!, aimed), last, engine.Inputs.Tick + 2);
            }
        }

        /// <summary>Starts the client's next tick, which may have no input.</summary>
        public void StartTick(InputRecord? made)
        {
            if (Predicted.IsNone)
            {
                return;
            }

            if (made != null)
            {
                pose = Step(pose, State!, aimed.Clear().Bytes(made.Value.Written));
            }

            Head(pose, Welcome.Seconds(engine.Inputs.Tick), engine.Inputs.Tick + 1);
        }

        /// <summary>Stops the hero where it waits for news.</summary>
        public void Rest()
        {
            if (Predicted.IsNone || (leg.Velocity.IsZero && leg.TurnRate == 0))
            {
                return;
            }

            double at = Math.Min(engine.Inputs.Horizon, due);
            leg = leg.HaltedAt(at, at);
            engine.Smoother.Lead(Predicted.Self, leg, parent, engine.Time - engine.Delta, snap: false);
        }

        private bool CanPredict() =>
            engine.Inputs.Pairing != null && engine.World.Catalog!.ServedFor(State!.Type!)?.Index == told.Type &&
            (statesAgree ??= StateForm.IsExact);

        /// <summary>Starts again from the server's word, and applies the inputs that it does not cover.</summary>
        private void Replay(Entity entity, Entity rides, double at)
        {
            Converter.Encoder.Encode(earlierBits.Clear(), StateForm, State!);
            Converter.Decode(reader.Open(toldState), StateForm, State!, kept: true);
            Placement was = pose;
            Placement from = told.Pose;
            pose = from;
            foreach (InputRecord pending in engine.Inputs.Pending)
            {
                from = pose;
                pose = Step(pose, State!, pending.Value);
            }
            bool same = entity == Predicted;
            bool snap = same && told.Teleports != teleports;
            // Machines differ in the last bits of a sine, which is nothing to correct.
            bool moved = (pose.Position - was.Position).Length * Welcome.Scale > 0.01 ||
                Math.Abs(Angle.Wrap(pose.Heading - was.Heading)) > 1e-6 || rides != parent;
            teleports = told.Teleports;
            parent = rides;
            Converter.Encoder.Encode(stateBits.Clear(), StateForm, State!);
            Corrections += same && (moved || snap || !stateBits.Written.SequenceEqual(earlierBits.Written)) ? 1 : 0;
            if (!same || moved || snap)
            {
                aimed.Clear();
                Aim(from, pose, Welcome.Seconds(engine.Inputs.Tick), Welcome.Seconds(engine.Inputs.Tick + 1));
                engine.Smoother.Lead(entity.Self, leg, parent, at, snap);
            }
        }

        private Placement Step(Placement from, Value state, BitWriter encodedInput)
        {
            Converter.Decode(reader.Open(encodedInput), engine.Inputs.Pairing!, input!, kept: true);
            Placement to = from;
            try
            {
                step!(ref to, ref state, input!, Welcome.Seconds(1));
            }
            catch (Exception thrown)
            {
                engine.World.Callbacks.Defer(thrown);
            }
            Round(state, state);
            return HeroMessage.IsValid(to) ? to : from;
        }

        /// <summary>Copies a state by way of its encoding, as the server rounds it after each step.</summary>
        private void Round(Value state, Value into)
        {
            Converter.Encoder.Encode(stateBits.Clear(), StateForm, state);
            Converter.Decode(reader.Open(stateBits), StateForm, into, kept: true);
        }

        /// <summary>Leaves the present leg at a time, for one that gets to a pose by a tick.</summary>
        private void Head(in Placement to, double at, long tick)
        {
            at = Math.Max(at, Welcome.Seconds(engine.Inputs.Tick));
            Aim(
                at < due ? new Placement { Position = leg.PositionAt(at), Heading = leg.HeadingAt(at) } : goal,
                to,
                at,
                Welcome.Seconds(tick));
            engine.Smoother.Lead(Predicted.Self, leg, parent, at, snap: false);
        }

        private void Aim(Placement from, Placement to, double start, double end)
        {
            goal = to;
            due = end;
            leg = new Leg { Start = start, Position = from.Position, Heading = Angle.Wrap(from.Heading) };
            if (end > start)
            {
                leg.Velocity = (to.Position - from.Position) * (1 / (end - start));
                leg.TurnRate = Angle.Wrap(to.Heading - from.Heading) / (end - start);
            }
        }
    }
}
