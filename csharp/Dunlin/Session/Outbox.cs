using System;
using System.Collections.Generic;
using System.Text;
using Dunlin.Net;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>The commands and the camera that the game has asked to send.</summary>
    internal sealed class Outbox
    {
        private const int MostBacklog = 4 << 20;
        private const int MostWaiting = 16_384;
        private const int MostSpareBytes = 16 << 10;
        private static readonly TimeSpan CameraInterval = TimeSpan.FromMilliseconds(100);
        private readonly Session session;
        private readonly World world;

        // An acknowledgement may come from a gateway that then dies, so commands are kept until the world has dealt with them.
        private readonly Queue<BitWriter> unconfirmed = new();
        private readonly Stack<BitWriter> spare = new();

        // These wait for the welcome, since they must go in the server's schema.
        private readonly List<Value> early = new();
        private readonly Dictionary<long, string> oversized = new();
        private long confirmed;
        private long backlog;

        private readonly BitWriter cameraMessage = new();
        private (Vec2 Center, Vec2 Half, double Radius, double Resolution)? camera;
        private (Vec2 Center, Vec2 Half, double Radius, double Resolution)? sentCamera;
        private TimeSpan nextCamera;

        public Outbox(Session session, World world)
        {
            this.session = session;
            this.world = world;
        }

        public Queue<Refusal> Refusals { get; } = new();

        public long Confirmed => confirmed;

        public int Waiting => early.Count + unconfirmed.Count;

        public long Send(Value command)
        {
            BitWriter own = world.Converter.Check(command);
            if (session.Ending != null)
            {
                return 0;
            }

            if (Waiting >= MostWaiting || Math.Max(backlog, session.Link.Backlog) + own.ByteCount > MostBacklog)
            {
                throw new InvalidOperationException("Too many commands are waiting for the server.");
            }
            if (session.Welcome == null)
            {
                early.Add(world.Converter.Copy(command.Type!, own));
                backlog += own.ByteCount;
            }
            else
            {
                BitWriter message = Encode(command);
                Keep(SizeFault(command, message) is string fault ? throw new ArgumentException(fault, nameof(command)) : message);
            }
            return confirmed + Waiting;
        }

        /// <summary>Sends the commands that have waited for the welcome.</summary>
        public void Release()
        {
            backlog = 0;
            foreach (Value command in early)
            {
                BitWriter message = Encode(command);
                if (SizeFault(command, message) is string fault)
                {
                    // It has a number already, so one that the server must refuse takes its turn.
                    oversized[unconfirmed.Count + 1] = fault;
                    WriteUnknown(message, "");
                }
                Keep(message);
            }
            early.Clear();
        }

        public void Confirm(long number)
        {
            Fault.Unless(number <= confirmed + unconfirmed.Count, "the server answers a command that was not sent");
            for (; confirmed < number; confirmed++)
            {
                BitWriter message = unconfirmed.Dequeue();
                backlog -= message.ByteCount;
                if (message.Data.Length <= MostSpareBytes && spare.Count < 64)
                {
                    spare.Push(message);
                }
            }
        }

        public void Refuse(long number, ReadOnlySpan<byte> reason)
        {
            // Only a command that is still open can be refused, so refusals are no more than the game's own commands.
            if (number <= confirmed)
            {
                return;
            }

            Confirm(number);
            Refusals.Enqueue(new Refusal(number, oversized.Remove(number, out string? fault) ? fault : Utf8.Reason(reason)));
        }

        public void Restart(Link link)
        {
            foreach (BitWriter message in unconfirmed)
            {
                link.Write(message.Written);
            }

            sentCamera = null; // It may have been lost with the old stream.
        }

        public void Look(in Viewpoint view)
        {
            const double Most = 1e18;
            bool fits = Math.Abs(view.Center.X) <= Most && Math.Abs(view.Center.Y) <= Most && view.Half.X is >= 0 and <= Most &&
                view.Half.Y is >= 0 and <= Most;
            if (!(fits && view.Radius >= 0 && view.Resolution >= 0))
            {
                throw new ArgumentException(
                    "A view's centre must be finite, and its sizes and its resolution must not be negative or NaN.",
                    nameof(view));
            }
            camera = (view.Center, view.Half, view.Radius, view.Resolution);
        }

        public void SendCamera(TimeSpan now)
        {
            if (now < nextCamera || camera is not { } view || camera == sentCamera || (!session.IsAnswered && sentCamera != null))
            {
                return;
            }

            cameraMessage.Begin(MessageKind.Camera).Float64(view.Center.X).Float64(view.Center.Y).Float64(view.Half.X).Float64(view.Half.Y);
            session.Link.Write(cameraMessage.Float64(view.Radius).Float64(view.Resolution).Written);
            sentCamera = camera;
            nextCamera = now + CameraInterval;
        }

        private BitWriter Encode(Value command)
        {
            BitWriter message = spare.Count > 0 ? spare.Pop() : new BitWriter();
            if (world.Catalog!.ServedFor(command.Type!) is not SchemaType served)
            {
                return WriteUnknown(message, command.Name);
            }

            message.Begin(MessageKind.Command).Unsigned((ulong)served.Index, 3);
            return message.Flag(world.Converter.Write(message, world.Catalog.PairingOf(command.Type!)!, command));
        }

        private BitWriter WriteUnknown(BitWriter message, string name) =>
            message.Begin(MessageKind.Command).Unsigned((ulong)world.Catalog!.Served.Types.Count, 3).Blob(Encoding.UTF8.GetBytes(name));

        private string? SizeFault(Value command, BitWriter message) => message.ByteCount > session.Welcome!.MaxCommand
            ? FormattableString.Invariant(
                $"This {command.Name} takes {message.ByteCount} bytes, and the server's limit is {session.Welcome.MaxCommand}.")
            : null;

        private void Keep(BitWriter message)
        {
            session.Link.Write(message.Written);
            unconfirmed.Enqueue(message);
            backlog += message.ByteCount;
        }
    }
}
