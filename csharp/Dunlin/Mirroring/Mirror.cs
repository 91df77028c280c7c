using System;
using System.Collections.Generic;
using System.Text;
using Dunlin.Drawing;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>Applies the records of a server's frames to the client's entities.</summary>
    internal sealed class Mirror : IEntryListener
    {
        private const int MostNameBytes = 256;
        private readonly Welcome welcome;
        private readonly World world;
        private readonly Smoother smoother;
        private readonly FrameReader frame;
        private readonly FrameReader earlyFrame;
        private readonly EntryReader entries;
        private readonly PoseParts poseParts;
        private readonly int mostRecords;
        private EnterHead lastEnter;
        private Origin origin;
        private int records;

        /// <summary>The server's real time at which the frame that is being applied arrived.</summary>
        private double arrival;

        // The entity that entries are being applied to, and whether they are those that it enters with.
        private Held subject = null!;
        private bool entering;

        public Mirror(Welcome welcome, World world, Smoother smoother)
        {
            this.welcome = welcome;
            this.world = world;
            this.smoother = smoother;
            frame = new FrameReader(welcome);
            earlyFrame = new FrameReader(welcome);
            entries = new EntryReader(world);
            poseParts = new PoseParts(world);
            Roster = new Roster(world);
            Movement = new Movement(welcome, world, smoother);
            News = new News(welcome, smoother, Movement);
            Notices = new Notices(world.Allowance);
            Overview = new OverviewReader(world.Allowance);
            FogTiles = new FogTiles(world);
            mostRecords = 8192 + 2 * world.Layout!.Count;
        }

        public Roster Roster { get; }

        public Movement Movement { get; }

        public News News { get; }

        public Notices Notices { get; }

        public OverviewReader Overview { get; }

        public FogTiles FogTiles { get; }

        /// <summary>Whether nothing in view is still to come.</summary>
        public bool IsComplete { get; private set; }

        /// <summary>The latest tick whose frames have all been applied, or −1.</summary>
        public long AppliedTick { get; private set; } = -1;

        public void Apply(ArraySegment<byte> message, double arrivedAt)
        {
            frame.Open(message, frame.Tick, frame.Tempo);
            arrival = Math.Max(arrivedAt, welcome.Seconds(frame.Tick));
            News.Note(frame, arrival);
            for (records = 0; frame.Next();)
            {
                if (frame.Run != Run.Events)
                {
                    CountRecord();
                }

                ApplyRecord(frame.Bits);
            }
            if (frame.IsLast)
            {
                AppliedTick = frame.Tick;
                IsComplete = frame.IsComplete;
                Movement.ExpirePreviews(frame.Tick, arrival);
            }
        }

        /// <summary>Draws the corrections of a frame that has arrived ahead of its turn.</summary>
        public void Preview(ArraySegment<byte> message, double arrivedAt)
        {
            earlyFrame.Open(message, frame.Tick, frame.Tempo);
            long lead = earlyFrame.Tick - AppliedTick;
            if (AppliedTick < 0 || lead < 1 || lead > 2 * welcome.TickRate || earlyFrame.Tempo.Leaps != News.Leaps)
            {
                return;
            }

            arrivedAt = Math.Max(arrivedAt, welcome.Seconds(earlyFrame.Tick));
            News.Note(earlyFrame, arrivedAt);
            var preview = new Preview { Tick = earlyFrame.Tick, GameTick = earlyFrame.GameTick };
            while (earlyFrame.Next() && earlyFrame.Corrects)
            {
                earlyFrame.ReadCorrection(out preview.Change);
                if (Roster.Find(earlyFrame.Subject) is { IsPlaced: true } held)
                {
                    Movement.AddPreview(held, preview, arrivedAt);
                }
            }
        }

        void IEntryListener.Changing(SchemaType type) => world.NoteChanging(subject, type);

        void IEntryListener.Changed(SchemaType type)
        {
            if (poseParts.Update(subject, type))
            {
                smoother.Reshape(subject, welcome.Seconds(frame.Tick), arrival);
            }

            if (type == FogTiles.Type)
            {
                FogTiles.NoteChange(subject);
            }

            NoteChange(subject, type);
        }

        private void CountRecord() => Fault.Unless(++records <= mostRecords, "a frame has too many records");

        private Notice NoticeOf(NoticeKind kind, Entity entity, SchemaType? type = null) =>
            new()
            {
                Kind = kind,
                Entity = entity,
                Type = type,
                Time = welcome.Seconds(frame.Tick),
                GameTime = welcome.Seconds(frame.GameTick),
            };

        private void NoteChange(Held held, SchemaType type)
        {
            if (!entering)
            {
                Notices.Add(NoticeOf(NoticeKind.Changed, held.Entity, type));
            }
        }

        private void ApplyRecord(BitReader bits)
        {
            switch (frame.Run)
            {
                case Run.Nudges or Run.Corrections:
                    frame.ReadCorrection(out Change change);
                    Movement.Correct(Roster.Get(frame.Subject), change, frame, arrival);
                    break;
                case Run.Plans:
                    Movement.Replan(Roster.Get(frame.Subject), frame, arrival);
                    break;
                case Run.Leaves:
                    Leave(Roster.Get(frame.Subject), bits);
                    break;
                case Run.Origins:
                    origin = bits.ReadOrigin();
                    break;
                case Run.Templates:
                    Define(bits);
                    break;
                case Run.Enters:
                    Enter(bits);
                    break;
                case Run.Legs:
                    bool snap = bits.Flag();
                    ReplaceMotion(Roster.Get(frame.Subject), bits.ReadHead(welcome.Bands.Length), snap);
                    break;
                case Run.Entries:
                    subject = Roster.Get(frame.Subject);
                    entries.ReadEntry(bits, subject.Parts, this);
                    break;
                case Run.Events:
                    QueueEvent(bits);
                    break;
                case Run.Overviews:
                    Overview.ReadSheet(bits);
                    break;
                case Run.Pieces:
                    entries.ReadPiece(bits);
                    break;
                default:
                    SetSpin(Roster.Get(frame.Subject), true);
                    break;
            }
        }

        private void Define(BitReader bits)
        {
            Span<byte> name = stackalloc byte[bits.BlobSize(MostNameBytes)];
            bits.Fill(name);
            Template template = Roster.Define(frame.Subject, Encoding.UTF8.GetString(name));
            template.Style = smoother.StyleOf(template.Name);
            bits.Skip(1); // Each entity's own motion says whether it is placed.
            for (int last = -1; bits.Flag();)
            {
                CountRecord();
                entries.ReadDefault(bits, template.Parts, ref last);
            }
        }

        private void Enter(BitReader bits)
        {
            lastEnter.Read(bits, welcome.Bands.Length);
            subject = Roster.Admit(frame.Subject, lastEnter.Handle, lastEnter.Template);
            subject.EnteredIn = world.UpdateNumber;
            // The game hears of it even if the rest is faulty, since it has a row.
            Notices.Add(NoticeOf(NoticeKind.Added, subject.Entity));
            entering = true;
            subject.Parts.CopyFrom(subject.Template.Parts, 0, subject.Template.Parts.Count);
            for (int i = 0; i < subject.Parts.Count; i++)
            {
                ((IEntryListener)this).Changed(world.Layout![subject.Parts[i].Number].Type);
            }

            ReplaceMotion(subject, lastEnter.Motion, true);
            if (!lastEnter.IsAlike)
            {
                lastEnter.Differs = bits.Flag();
            }

            for (bool more = lastEnter.Differs; more; more = bits.Flag())
            {
                CountRecord();
                entries.ReadEntry(bits, subject.Parts, this);
            }
            entering = false;
        }

        private void ReplaceMotion(Held held, in MotionHead head, bool snap)
        {
            Movement.Replace(held, head, frame, origin, arrival, snap);
            if (head.IsSpun || held.HasSpin)
            {
                SetSpin(held, head.IsSpun);
            }
        }

        private void SetSpin(Held held, bool follows)
        {
            if (follows)
            {
                Fault.Unless(held.IsPlaced, "a spin is for an entity without a position");
                held.Spin = frame.Bits.ReadSpin(welcome.Seconds(frame.GameTick));
            }
            held.HasSpin = follows;
            smoother.Reshape(held, welcome.Seconds(frame.Tick), arrival);
            NoteChange(held, poseParts.RotationType);
        }

        private void Leave(Held held, BitReader bits)
        {
            const int DestroyedElsewhere = 3;
            int code = bits.Small(2);
            if (code == DestroyedElsewhere)
            {
                bits.ReadCorrection(bits.ReadShape(Pace.Rest), out Change change);
                Movement.Correct(held, change, frame, arrival);
            }
            Notice notice = NoticeOf(NoticeKind.Removed, held.Entity);
            notice.Reason = code == DestroyedElsewhere ? RemoveReason.Destroyed : (RemoveReason)code;
            Movement.Leave(held, notice.Reason, frame.GameTick, arrival);
            Notices.Add(notice);
            FogTiles.NoteLeave(held);
            Roster.Dismiss(held);
        }

        private void QueueEvent(BitReader bits)
        {
            const string NoEvent = "an event is of a type that is not one";
            IReadOnlyList<SchemaType> types = world.Catalog!.Served.Types;
            SchemaType type = types[(int)bits.Unsigned(3, types.Count - 1, NoEvent)];
            Fault.Unless(type.Kind == SchemaKind.Event, NoEvent);
            int start = bits.Position;
            world.Converter.Decoder.Check(bits, type.Form, world.Catalog.PairingOfServed(type));
            int size = bits.Position - start;
            bits.Position = start;
            Notices.AddEvent(NoticeOf(NoticeKind.Event, world.Rows.Find(frame.Subject), type), bits, size);
        }
    }
}
