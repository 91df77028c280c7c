using System;
using System.Collections.Generic;
using Dunlin.Drawing;
using Dunlin.Mirroring;
using Dunlin.Net;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>Does a client's work: it hands each message to the part that it is for, and runs the stages of an update.</summary>
    internal sealed class Engine : ISessionHandler
    {
        private const int MostSchemaBytes = 1 << 20;
        private readonly Schema? own;
        private readonly ServerClock serverClock = new();
        private readonly BitReader reader = new();
        private readonly BitWriter writer = new();
        private readonly Queue<byte[]> heldBack = new();

        /// <summary>It is null until the game asks for it, since drawing it takes time.</summary>
        private FogMap? fog;

        // The time of this update, by the client's clock and by the server's.
        private TimeSpan local;
        private TimeSpan shown;

        public Engine(IDialer dialer, ClientOptions options)
        {
            own = options.Schema;
            Session = new Session(dialer, options);
            World = new World(options.MaxMemory, Session.End);
            Smoother = new Smoother(World);
            Outbox = new Outbox(Session, World);
            Inputs = new Inputs(this);
            Hero = new Hero(this);
        }

        public Session Session { get; }

        public World World { get; }

        public Smoother Smoother { get; }

        public Outbox Outbox { get; }

        public Inputs Inputs { get; }

        public Hero Hero { get; }

        /// <summary>It is null until the server has admitted the player.</summary>
        public Mirror? Mirror { get; private set; }

        public Schema? Schema => own ?? World.Catalog?.Own;

        public FogMap Fog
        {
            get
            {
                if (fog == null)
                {
                    fog = new FogMap();
                    Mirror?.FogTiles.Draw(fog);
                }

                return fog;
            }
        }

        public bool ClockRuns => serverClock.IsRunning;

        public TimeSpan Local => local;

        /// <summary>The server's real time in the last frame.</summary>
        public double Real { get; private set; }

        /// <summary>The game's time in the last frame.</summary>
        public double Time { get; private set; }

        public double Delta { get; private set; }

        /// <summary>Whether the game has left, so that its world stays as it is.</summary>
        public bool IsClosing { get; set; }

        /// <summary>Whether the game does not have the client yet. What follows the welcome then waits for its first update.</summary>
        public bool IsJoining { get; set; }

        bool ISessionHandler.IsBusy => World.Allowance.IsBusy || HoldsBack;

        private bool HoldsBack => IsJoining && Mirror != null;

        /// <summary>The server's real time at which the packet that is being read arrived.</summary>
        private double ArrivalTime => Seconds(shown - (local - Session.Arrival));

        public void Receive(TimeSpan now)
        {
            local = now > local ? now : local;
            shown = serverClock.Advance(local);
            World.Allowance.BeginUpdate();
            try
            {
                while (!IsJoining && heldBack.TryDequeue(out byte[]? message))
                {
                    ((IMessageHandler)this).Handle(message);
                }

                Session.Receive(local, this);
            }
            catch (SessionEndedException fault)
            {
                Session.End(fault);
            }
        }

        /// <summary>Settles the time to show, predicts, tells the game what has happened, and draws.</summary>
        public void Present(Action<Refusal> refused)
        {
            if (Mirror is not Mirror mirror)
            {
                return;
            }

            double elapsed = AdvanceTime(mirror);
            if (Session.Pinger.RestEnd is TimeSpan end)
            {
                mirror.News.ExpectBy(Real - Math.Max(0, Seconds(local - end)));
            }

            try
            {
                mirror.Movement.ShowPlans(Real);
                World.Refresh(mirror.Notices);
                if (fog != null)
                {
                    mirror.FogTiles.Draw(fog);
                }

                Inputs.Play();
                Postpone(mirror.Notices);
                World.Tell(mirror.Notices);
                while (Outbox.Refusals.Count > 0)
                {
                    World.Callbacks.Call(Outbox.Refusals.Dequeue(), refused);
                }

                Sweep(mirror.Notices);
                Smoother.Draw(Real, Time);
            }
            catch (SessionEndedException fault)
            {
                Session.End(fault);
            }
            foreach (FieldColumn column in World.EasedColumns)
            {
                column.Ease(elapsed);
            }

            World.UpdateNumber++;
        }

        public void Send()
        {
            if (Session.Ending != null)
            {
                return;
            }

            Inputs.Send();
            Outbox.SendCamera(local);
            Session.Send(local);
        }

        void IMessageHandler.Handle(ArraySegment<byte> message)
        {
            if (Session.Ending != null)
            {
                throw Session.Ending;
            }

            if (HoldsBack)
            {
                heldBack.Enqueue(message.ToArray());
                return;
            }

            var kind = (MessageKind)(message[0] & 15);
            Fault.Unless(kind == MessageKind.Frame || message[0] < 16, "a message is of no known kind");
            bool opens = kind is MessageKind.Schema or MessageKind.Welcome;
            Fault.Unless(opens == (Mirror == null), "a session has one welcome, which only a schema comes before");
            reader.Open(message).Skip(8);
            switch (kind)
            {
                case MessageKind.Frame or MessageKind.Hero when IsClosing:
                    break;
                case MessageKind.Frame:
                    Session.Pinger.EndRest();
                    Mirror!.Apply(message, ArrivalTime);
                    NoteFrame(Mirror);
                    break;
                case MessageKind.Hero:
                    Hero.Hear(reader);
                    break;
                case MessageKind.Pong:
                    serverClock.NotePong(reader.ReadTime(), Session.Arrival);
                    break;
                case MessageKind.Rest:
                    Session.Pinger.BeginRest(reader.ReadTime(), Session.Arrival);
                    break;
                case MessageKind.Confirmation:
                    Outbox.Confirm(ReadCommandNumber());
                    break;
                case MessageKind.Refusal:
                    Outbox.Refuse(ReadCommandNumber(), reader.Bytes(reader.Left / 8));
                    break;
                case MessageKind.Schema:
                    Adapt(message.Slice(1));
                    break;
                case MessageKind.Welcome:
                    Greet(new Welcome(message.Slice(1)));
                    break;
                default:
                    throw Fault.Malformed("a message is of no known kind");
            }
        }

        void IMessageHandler.HandleEarly(ArraySegment<byte> message)
        {
            if (Mirror == null || IsClosing || IsJoining)
            {
                return;
            }

            try
            {
                if ((MessageKind)message[0] == MessageKind.Hero)
                {
                    Hero.Hear(reader.Open(message.Slice(1)));
                }
                else if ((MessageKind)(message[0] & 15) == MessageKind.Frame)
                {
                    Mirror.Preview(message, ArrivalTime);
                    NoteFrame(Mirror);
                }
            }
            catch (SessionEndedException)
            {
                // A fault is found again in its turn.
            }
        }

        void ISessionHandler.Restart(Link link)
        {
            Mirror!.Roster.Restart(link, writer);
            link.Write(writer.Begin(MessageKind.Restart).UVarint((ulong)(Mirror.AppliedTick + 1)).UVarint((ulong)Outbox.Confirmed).Written);
            Outbox.Restart(link);
        }

        /// <summary>TimeSpan.TotalSeconds is less exact on Mono.</summary>
        private static double Seconds(TimeSpan time) => (double)time.Ticks / TimeSpan.TicksPerSecond;

        private long ReadCommandNumber() => reader.UVarint(long.MaxValue, "a command's number is too large");

        private void NoteFrame(Mirror mirror)
        {
            if (mirror.News.NewestTick >= 0)
            {
                serverClock.NoteSent(Session.Welcome!.Time(mirror.News.NewestTick), Session.LatestArrival);
            }
        }

        private void Adapt(ArraySegment<byte> description)
        {
            // A description takes about so many times its size, as JSON and then as forms.
            const int Expansion = 16;
            Fault.Unless(World.Catalog == null && description.Count <= MostSchemaBytes, "the schema is a second one, or too long");
            World.Allowance.Charge(Expansion * description.Count);
            var served = new Schema(Json.Parse(description), 0);
            World.Adopt(new Catalog(own ?? served, served));
            if (own != null)
            {
                Session.Link.Write(writer.Begin(MessageKind.Acceptance).Written);
            }
        }

        private void Greet(Welcome welcome)
        {
            if (World.Catalog == null)
            {
                Fault.Unless(own != null, "the server has not described its schema");
                World.Adopt(new Catalog(own, own));
            }
            var mirror = new Mirror(welcome, World, Smoother);
            Session.Welcome = welcome;
            Mirror = mirror;
            Outbox.Release();
            Inputs.Release();
        }

        /// <summary>Returns the real time that has passed since the last frame.</summary>
        private double AdvanceTime(Mirror mirror)
        {
            if (!ClockRuns)
            {
                shown = serverClock.Advance(local);
            }

            double now = Math.Max(Real, ClockRuns ? Seconds(shown) : Session.Welcome!.Seconds(Math.Max(mirror.News.NewestTick, 0)));
            (double game, double delta) = Smoother.Clock.Advance(now);
            double elapsed = Real == 0 ? 0 : now - Real;
            Time = game;
            Delta = Real == 0 ? 0 : delta;
            Real = now;
            return elapsed;
        }

        /// <summary>Marks the removals and events that entities which are drawn in the past have not got to.</summary>
        private void Postpone(Notices notices)
        {
            foreach (ref Notice notice in notices.All)
            {
                // An entity that has come back must not be shown twice.
                bool canWait = notice.Kind == NoticeKind.Event ||
                    (notice.Kind == NoticeKind.Removed && World.Rows.Find(notice.Entity.Id) == notice.Entity);
                double delay = canWait ? Smoother.DelayOf(notice.Entity.Live) : 0;
                notice.Waits = delay > 0 && Real - delay < notice.Time;
            }
        }

        /// <summary>Ends the entities whose removal the game has been told of.</summary>
        private void Sweep(Notices notices)
        {
            foreach (ref Notice notice in notices.All)
            {
                if (notice.Kind != NoticeKind.Removed || notice.Waits)
                {
                    continue;
                }

                Held held = notice.Entity.Self;
                if (World.Rows.Departed.GetValueOrDefault(held.Id) == held)
                {
                    World.Rows.Departed.Remove(held.Id);
                }

                if (notice.Reason == RemoveReason.Destroyed)
                {
                    Smoother.Retire(held, Time);
                }
                else
                {
                    World.Free(held);
                }
            }
            notices.Sweep();
        }
    }
}
