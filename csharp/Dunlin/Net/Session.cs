using System;
using System.Buffers.Binary;
using System.Text;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>What a session needs of its client.</summary>
    internal interface ISessionHandler : IMessageHandler
    {
        /// <summary>Whether the packets that are left should wait for the next update.</summary>
        bool IsBusy { get; }

        /// <summary>Begins a new stream with all that the server needs in order to carry on.</summary>
        void Restart(Link link);
    }

    /// <summary>Keeps in touch with the server, over as many connections as it takes. Times are the client's own.</summary>
    internal sealed class Session
    {
        private const int MostTimeoutsToJoin = 6;
        private const byte ByeHead = (byte)'B';
        private const byte RestartHead = (byte)'R';
        private static readonly TimeSpan HelloInterval = TimeSpan.FromMilliseconds(100);
        private readonly IDialer dialer;
        private readonly Hello hello;
        private readonly TimeSpan timeout;
        private readonly BitWriter scratch = new();

        // So many connections have been lost since one was answered, the first of them at lostAt.
        private int failures;
        private TimeSpan lostAt;
        private TimeSpan dialedAt;
        private TimeSpan silentSince;
        private TimeSpan nextDial;
        private TimeSpan nextHello;

        public Session(IDialer dialer, ClientOptions options)
        {
            this.dialer = dialer;
            hello = new Hello(options);
            timeout = options.Timeout;
            Pinger = new Pinger(timeout);
            ulong fingerprint = BinaryPrimitives.ReverseEndianness(options.Schema?.Fingerprint ?? 0);
            Link.Write(scratch.Begin(MessageKind.Join).Bits(fingerprint, 64).Bytes(options.Payload).Written);
        }

        public Link Link { get; private set; } = new();

        public Pinger Pinger { get; }

        /// <summary>It is null between connections.</summary>
        public IConnection? Connection { get; private set; }

        /// <summary>Whether the server has answered on the connection.</summary>
        public bool IsAnswered { get; private set; }

        public Welcome? Welcome { get; set; }

        public SessionEndedException? Ending { get; private set; }

        /// <summary>When the packet that is being read arrived.</summary>
        public TimeSpan Arrival { get; private set; }

        public TimeSpan LatestArrival { get; private set; }

        public long BytesReceived { get; private set; }

        public long BytesSent { get; private set; }

        public int Resumes { get; private set; }

        public void Receive(TimeSpan now, ISessionHandler handler)
        {
            // A window of segments is the most that an honest server can have under way.
            for (int left = 4 * Receiver.Window; left > 0 && Connection != null && !handler.IsBusy; left--)
            {
                if (Connection.TryReceive(out ArraySegment<byte> packet, out TimeSpan waited))
                {
                    Take(packet, waited < now ? now - waited : default, now, handler);
                    continue;
                }
                if (Connection.Failure is string failure)
                {
                    Drop(now, failure);
                }
                else if (Welcome == null && now - dialedAt > MostTimeoutsToJoin * timeout)
                {
                    Drop(now, "the server answers, but neither admits the player nor turns it away");
                }
                else if (now - silentSince > timeout)
                {
                    Drop(now, FormattableString.Invariant($"no answer for {timeout.TotalSeconds} s"));
                }

                return;
            }
        }

        /// <summary>Dials if need be, and sends what is due.</summary>
        public void Send(TimeSpan now)
        {
            if (Ending != null || (Connection == null && now < nextDial))
            {
                return;
            }

            IConnection connection = Connection ??= Dial(now);
            if (!IsAnswered && now >= nextHello && SendPacket(hello.Write(scratch, Welcome?.Token)))
            {
                nextHello = connection.IsReliable ? TimeSpan.MaxValue : now + HelloInterval;
            }
            // A lost connection has ended its stream, and the server will ask for a new one.
            if (!IsAnswered && Welcome != null)
            {
                return;
            }

            if (IsAnswered && Pinger.TakeTurn(now))
            {
                Link.Write(scratch.Begin(MessageKind.Ping).Time(now).Written);
            }

            BytesSent += Link.Flush(connection, now);
        }

        public bool SendPacket(BitWriter packet)
        {
            bool taken = Connection!.TrySend(packet.Written);
            BytesSent += taken ? packet.ByteCount : 0;
            return taken;
        }

        /// <summary>Closes the session for good, and tells the server if it can. The first cause stands.</summary>
        public void End(SessionEndedException ending)
        {
            SayBye(ending);
            Disconnect();
        }

        /// <summary>Ends the session, but leaves the connection open.</summary>
        public void SayBye(SessionEndedException ending)
        {
            if (Ending != null)
            {
                return;
            }

            Ending = ending;
            scratch.Clear().Byte(ByeHead).Byte((int)ending.Cause).Bytes(Utf8.Cut(Encoding.UTF8.GetBytes(ending.Text), 1000));
            for (int copies = Connection?.IsReliable == false ? 3 : 1; Connection != null && copies > 0; copies--)
            {
                SendPacket(scratch);
            }
        }

        /// <summary>Throws away what has arrived after a bye, and returns whether the server is sure to have heard that.</summary>
        public bool IsByeAnswered()
        {
            for (int left = Receiver.Window;
                left > 0 && Connection != null && Connection.TryReceive(out ArraySegment<byte> packet, out _);
                left--)
            {
                if (packet.Count > 0 && packet[0] == ByeHead)
                {
                    return true;
                }
            }
            return Connection == null || Connection.Failure != null;
        }

        public void Disconnect()
        {
            Connection?.Dispose();
            Connection = null;
            IsAnswered = false;
            Pinger.EndRest();
        }

        private IConnection Dial(TimeSpan now)
        {
            dialedAt = now;
            silentSince = now;
            nextHello = now;
            Pinger.Restart();
            return dialer.Dial();
        }

        private void Take(ArraySegment<byte> packet, TimeSpan arrival, TimeSpan now, ISessionHandler handler)
        {
            BytesReceived += packet.Count;
            if (packet.Count >= 2 && packet[0] == ByeHead)
            {
                TakeBye((EndCause)packet[1], Utf8.Reason(packet.AsSpan(2)), now);
                return;
            }
            bool restarts = Welcome != null && packet.Count == 1 && packet[0] == RestartHead;
            if (restarts && !IsAnswered)
            {
                Resumes++;
                Link = new Link();
                handler.Restart(Link);
            }
            IsAnswered = true;
            failures = 0;
            Arrival = arrival;
            LatestArrival = arrival > LatestArrival ? arrival : LatestArrival;
            // After a long pause between updates, old packets must not hide a silence while there is still time to resume.
            silentSince = Welcome?.Grace > TimeSpan.Zero ? new TimeSpan(Math.Max(LatestArrival.Ticks, dialedAt.Ticks)) : now;
            if (!restarts)
            {
                Link.Receive(packet, arrival, handler);
            }
        }

        private void TakeBye(EndCause cause, string text, TimeSpan now)
        {
            if (cause == EndCause.Full && Welcome != null)
            {
                Drop(now, text); // The session is still there, and a host's limit may pass.
                return;
            }
            Disconnect();
            End(new SessionEndedException(cause, text));
        }

        /// <summary>Gives up a connection, and the session if there is no more hope for it.</summary>
        private void Drop(TimeSpan now, string reason)
        {
            const int FirstPauseMs = 100, LongestPauseMs = 2000;
            Disconnect();
            lostAt = failures == 0 ? now : lostAt;
            nextDial = now + TimeSpan.FromMilliseconds(Math.Min((FirstPauseMs << Math.Min(failures, 8)) - FirstPauseMs, LongestPauseMs));
            failures++;
            if (Welcome == null)
            {
                End(new SessionEndedException(EndCause.Unreachable, reason));
            }
            else if (Welcome.Grace == TimeSpan.Zero || dialedAt - lostAt > Welcome.Grace + timeout)
            {
                // The server may notice the loss a timeout later, and only then begin to count.
                End(new SessionEndedException(EndCause.TimedOut, reason));
            }
        }
    }
}
