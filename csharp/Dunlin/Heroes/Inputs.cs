using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Drawing;
using Dunlin.Net;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>Turns the player's controls into one input a tick, and sends each until it is answered.</summary>
    internal sealed class Inputs
    {
        private const int MostSingles = 8;
        private const double MostCatchUpSeconds = 0.25;
        private const int LeastLifeTicks = 5;
        private static readonly TimeSpan LongestRepeatInterval = TimeSpan.FromMilliseconds(100);
        private readonly Engine engine;
        private readonly InputRecord held = new();
        private readonly List<InputRecord> singles = new();
        private readonly Stack<InputRecord> spare = new();
        private readonly BitWriter packet = new();

        // These wait for the welcome, since they must go in the server's schema.
        private readonly List<Value> earlySingles = new();
        private Value? earlyHeld;

        private bool isHolding;
        private bool isStarted;
        private Moment screen;

        /// <summary>The number of the last pending input.</summary>
        private long newest;

        // Those up to this number went out on that connection, the last of them then.
        private long sent;
        private IConnection? sentOn;
        private TimeSpan sentAt;

        public Inputs(Engine engine)
        {
            this.engine = engine;
        }

        /// <summary>Those that the server has not answered.</summary>
        public List<InputRecord> Pending { get; } = new();

        /// <summary>The last tick that has had its turn.</summary>
        public long Tick { get; private set; }

        /// <summary>It is null unless the server takes the client's input.</summary>
        public Pairing? Pairing { get; private set; }

        /// <summary>The game's time beyond which the hero waits for news.</summary>
        public double Horizon => engine.Smoother.Clock.Steady(engine.Smoother.Horizon);

        /// <summary>The input that the next tick would take, if any.</summary>
        public InputRecord? Next =>
            Pending.Count >= TicksIn(2 * Life.TotalSeconds) ? null : singles.Count > 0 ? singles[0] : isHolding ? held : null;

        private Welcome Welcome => engine.Session.Welcome!;

        /// <summary>For how long an input is worth sending.</summary>
        private TimeSpan Life => new(Math.Max(TimeSpan.TicksPerSecond, Welcome.Time(LeastLifeTicks).Ticks));

        public void Hold(Value input)
        {
            BitWriter own = engine.World.Converter.Check(input);
            if (engine.Mirror == null)
            {
                earlyHeld = engine.World.Converter.Copy(input.Type!, own);
            }
            else
            {
                isHolding = Encode(input, held);
            }
        }

        public bool SendOnce(Value input)
        {
            BitWriter own = engine.World.Converter.Check(input);
            if (singles.Count + earlySingles.Count == MostSingles)
            {
                return false;
            }

            if (engine.Mirror == null)
            {
                earlySingles.Add(engine.World.Converter.Copy(input.Type!, own));
            }
            else if (Pairing != null)
            {
                InputRecord single = Take(screen);
                Encode(input, single);
                singles.Add(single);
            }
            return true;
        }

        /// <summary>Follows the welcome.</summary>
        public void Release()
        {
            Catalog catalog = engine.World.Catalog!;
            Pairing = catalog.Own.Types.FirstOrDefault(type => type.Kind == SchemaKind.Input) is SchemaType input
                ? catalog.PairingOf(input)
                : null;
            Fault.Unless(!(Pairing?.Served.MostBits > 8 * InputPacket.MostValueBytes), "the server's input is too large");
            Value[] waiting = earlySingles.ToArray();
            earlySingles.Clear();
            if (earlyHeld != null)
            {
                Hold(earlyHeld);
            }

            foreach (Value single in waiting)
            {
                SendOnce(single);
            }
        }

        /// <summary>Makes the inputs of the ticks that have begun since the last frame, and moves the hero by them.</summary>
        public void Play()
        {
            Hero hero = engine.Hero;
            if (Pairing == null)
            {
                hero.Begin();
            }

            if (Pairing == null || !engine.ClockRuns)
            {
                return;
            }

            long present = (long)(engine.Time * Welcome.TickRate);
            Tick = isStarted ? Tick : present;
            isStarted = true;
            while (singles.Count > 0 && engine.Local - singles[0].MadeAt > Life)
            {
                Discard(singles, 1);
            }

            long reached = (long)(Math.Min(engine.Time, Horizon) * Welcome.TickRate);
            hero.Begin();
            // After the last tick that is made up for, one without an input brings the hero to rest.
            for (long last = Tick + TicksIn(MostCatchUpSeconds); Tick < Math.Min(reached, last + 1);)
            {
                InputRecord? next = ++Tick <= last ? Next : null;
                hero.StartTick(next == null ? null : Make(next));
            }
            if (reached < present)
            {
                hero.Rest();
            }

            Tick = present;
            Lateness lateness = engine.Smoother.Lateness;
            screen = new Moment
            {
                Shown = Moment.Milliseconds(engine.Smoother.Clock.Drawn(engine.Real, 0)),
                HeardTick = Math.Max(engine.Mirror!.News.NewestTick, 0),
                Late = Moment.Milliseconds(lateness.Mean),
                Lag = Moment.Milliseconds(lateness.Allowed),
            };
        }

        /// <summary>Forgets the inputs up to a number.</summary>
        public void Answer(long number)
        {
            Fault.Unless(number <= newest && newest - number <= Pending.Count, "the server answers an input that is not open");
            Discard(Pending, Pending.Count - (int)(newest - number));
        }

        /// <summary>
        /// Sends a packet when there is a new input. Where packets can be lost, each repeats those that are not answered.
        /// </summary>
        public void Send()
        {
            Session session = engine.Session;
            if (Pending.Count == 0 || !session.IsAnswered || session.Connection is not IConnection connection)
            {
                return;
            }

            int unsent = sentOn == connection ? (int)Math.Min(newest - sent, Pending.Count) : Pending.Count;
            if (unsent == 0 && (connection.IsReliable || !IsRepeatDue()))
            {
                return;
            }

            int from = Pending.Count - Math.Min(InputPacket.MostInputs, connection.IsReliable ? unsent : Pending.Count);
            while (from < Pending.Count && engine.Local - Pending[from].MadeAt > Life)
            {
                from++;
            }

            while (InputPacket.Write(packet, Pending, from, newest).ByteCount > connection.MaxPacket && from < Pending.Count)
            {
                from++;
            }

            session.Pinger.EndRest();
            if (session.SendPacket(packet))
            {
                sent = newest;
                sentOn = connection;
                sentAt = engine.Local;
            }
        }

        private bool IsRepeatDue()
        {
            // A server that is paused answers none, however often they go.
            bool hopeless = engine.Smoother.Clock.Speed == 0 && engine.Local - Pending[Pending.Count - 1].MadeAt > Life;
            TimeSpan waited = engine.Local - sentAt;
            return !hopeless && (waited >= LongestRepeatInterval || waited >= Welcome.Time(2));
        }

        /// <summary>
        /// Returns how many inputs some seconds of real time have at the game's speed, or at normal speed if that is more.
        /// </summary>
        private long TicksIn(double seconds) => Welcome.Ticks(seconds) * (long)Math.Ceiling(Math.Max(engine.Smoother.Clock.Speed, 1));

        private bool Encode(Value input, InputRecord into)
        {
            if (Pairing != null)
            {
                engine.World.Converter.Write(into.Value.Clear(), Pairing, input);
            }

            return Pairing != null;
        }

        private InputRecord Make(InputRecord source)
        {
            InputRecord made = Take(source == held ? screen : source.Moment);
            made.Value.Clear().Bytes(source.Value.Written);
            if (source != held)
            {
                Discard(singles, 1);
            }

            Pending.Add(made);
            newest++;
            return made;
        }

        private InputRecord Take(in Moment moment)
        {
            InputRecord record = spare.Count > 0 ? spare.Pop() : new InputRecord();
            record.Moment = moment;
            record.MadeAt = engine.Local;
            return record;
        }

        private void Discard(List<InputRecord> records, int count)
        {
            for (int i = 0; i < count; i++)
            {
                spare.Push(records[i]);
            }

            records.RemoveRange(0, count);
        }
    }
}
