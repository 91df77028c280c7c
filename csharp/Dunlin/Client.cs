using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;
using Dunlin.Internal;
using Dunlin.Net;

namespace Dunlin
{
    /// <summary>How a client stands with its server.</summary>
    public enum ClientState
    {
        /// <summary>The player has not been admitted yet.</summary>
        Connecting,

        /// <summary>The player is admitted and connected.</summary>
        Connected,

        /// <summary>The connection was lost, and the client is resuming. Commands wait.</summary>
        Reconnecting,

        /// <summary>The session is over, and <see cref="Client.Ending"/> says why. The entities can still be read.</summary>
        Ended,
    }

    /// <summary>
    /// One player's end of a session. It keeps a copy of what the server lets the player see, and moves that smoothly.
    /// Use it from one thread at a time. Its entities change only inside <see cref="Update"/>, which is also where all its events are
    /// raised.
    /// </summary>
    public sealed partial class Client : IDisposable
    {
        private static readonly TimeSpan PollInterval = TimeSpan.FromMilliseconds(2);
        private static readonly TimeSpan LongestByeWait = TimeSpan.FromMilliseconds(250);
        private readonly Engine engine;
        private readonly Func<TimeSpan> clock;
        private readonly TimeSpan closeTimeout;
        private readonly Action<Refusal> tellRefused;
        private TimeSpan? epoch;
        private ClientState toldState;
        private bool isUpdating;

        /// <summary>The text of the bye, once the game has asked to leave.</summary>
        private string? farewell;

        /// <summary>Makes a client that connects by WebSocket on its first update.</summary>
        /// <param name="address">HOST:PORT, or a URL such as wss://HOST/PATH.</param>
        /// <param name="options">Null means the defaults.</param>
        public Client(string address, ClientOptions? options = null)
            : this(new WebSocketDialer(address), options)
        {
        }

        /// <summary>Makes a client that connects by any transport on its first update.</summary>
        public Client(IDialer dialer, ClientOptions? options = null)
        {
            options ??= new ClientOptions();
            if (options.Timeout <= TimeSpan.Zero || options.Timeout.TotalDays > 1 || options.CloseTimeout < TimeSpan.Zero ||
                options.MaxMemory < 0)
            {
                throw new ArgumentException(
                    "The Timeout must be positive and at most a day, and the CloseTimeout and MaxMemory not negative.",
                    nameof(options));
            }
            var stopwatch = Stopwatch.StartNew();
            clock = options.Clock ?? (() => stopwatch.Elapsed);
            closeTimeout = options.CloseTimeout;
            engine = new Engine(dialer ?? throw new ArgumentNullException(nameof(dialer)), options);
            tellRefused = refusal => Refused?.Invoke(refusal);
        }

        /// <summary>The <see cref="State"/> has changed. That is not told after <see cref="Dispose"/>.</summary>
        public event Action<ClientState>? StateChanged;

        /// <summary>The server did not carry out a command.</summary>
        public event Action<Refusal>? Refused;

        /// <summary>How it stands with its server.</summary>
        public ClientState State =>
            Ending != null ? ClientState.Ended
            : engine.Mirror == null ? ClientState.Connecting
            : engine.Session.IsAnswered ? ClientState.Connected
            : ClientState.Reconnecting;

        /// <summary>Why the session is over, or null while it is not.</summary>
        public SessionEndedException? Ending => engine.Session.Ending;

        /// <summary>
        /// Whether the client has every entity that the server means it to have. It first becomes true when the join has finished.
        /// </summary>
        public bool IsComplete => engine.Mirror is { IsComplete: true } && engine.ClockRuns;

        /// <summary>The game's time that the last update showed, in seconds.</summary>
        public double Time => engine.Time;

        /// <summary>How much of the game's time the last update played, in seconds.</summary>
        public double DeltaTime => engine.Delta;

        /// <summary>How fast the game's time runs, by the latest news: 0 in a pause, and 1 for real time.</summary>
        public double Speed => engine.Smoother.Clock.Speed;

        /// <summary>The bytes of all packets that have arrived.</summary>
        public long BytesReceived => engine.Session.BytesReceived;

        /// <summary>The bytes of all packets that have been sent.</summary>
        public long BytesSent => engine.Session.BytesSent;

        /// <summary>The time that an answer from the server has lately taken, or zero before the first.</summary>
        public TimeSpan RoundTrip => engine.Session.Link.RoundTrip;

        /// <summary>How often the session has gone on over a new connection.</summary>
        public int Resumes => engine.Session.Resumes;

        /// <summary>How many values have had to be clamped, in either direction, because the server's schema is of another build.</summary>
        public long Clamped => engine.World.Converter.Clamped + engine.World.Converter.Decoder.Clamped;

        /// <summary>
        /// How many commands the server has not answered. Those that are left when the session ends may never have reached it.
        /// </summary>
        public int WaitingCommands => engine.Outbox.Waiting;

        internal Engine Engine => engine;

        /// <summary>Joins a server by WebSocket.</summary>
        /// <param name="address">HOST:PORT, or a URL such as wss://HOST/PATH.</param>
        /// <param name="options">Null means the defaults.</param>
        /// <param name="cancellation">Gives the attempt up.</param>
        /// <returns>The client, once the player is admitted. It has no entities until its first update, so no event is missed.</returns>
        /// <exception cref="SessionEndedException">The server cannot be reached, or turns the player away.</exception>
        public static Task<Client> ConnectAsync(string address, ClientOptions? options = null, CancellationToken cancellation = default) =>
            ConnectAsync(new WebSocketDialer(address), options, cancellation);

        /// <summary>Joins a server by any transport, and otherwise as by an address.</summary>
        public static async Task<Client> ConnectAsync(
            IDialer dialer,
            ClientOptions? options = null,
            CancellationToken cancellation = default)
        {
            cancellation.ThrowIfCancellationRequested();
            var client = new Client(dialer, options);
            try
            {
                // This stays in the caller's context, since an engine's own transport may belong to its main thread.
                while (!client.Handshake())
                {
                    await Task.Delay(PollInterval, cancellation).ConfigureAwait(true);
                }

                return client;
            }
            catch
            {
                client.engine.Session.End(new SessionEndedException(EndCause.Left, ""));
                throw;
            }
        }

        /// <summary>
        /// Takes in what has arrived, raises the events, moves the entities and sends what is due. Call it once a frame.
        /// If a handler throws, the frame is finished first, and then this throws the same.
        /// </summary>
        /// <returns>False once the session is over. A lost connection does not end it: the client dials again.</returns>
        public bool Update()
        {
            if (isUpdating)
            {
                throw new InvalidOperationException("Update was called from within Update.");
            }

            isUpdating = true;
            try
            {
                if (Ending == null)
                {
                    engine.Receive(Now());
                    engine.Present(tellRefused);
                    engine.Send();
                }
                if (State != toldState && farewell == null)
                {
                    toldState = State;
                    engine.World.Callbacks.Call(this, static client => client.StateChanged?.Invoke(client.toldState));
                }
            }
            finally
            {
                isUpdating = false;
            }
            if (farewell != null)
            {
                Close(farewell);
            }

            engine.World.Callbacks.Rethrow();
            return Ending == null;
        }

        /// <summary>
        /// Leaves the game. It waits for the server to take the commands that were sent and to hear the goodbye, so the program may
        /// exit at once afterwards. That usually takes a round trip or two, and at most <see cref="ClientOptions.CloseTimeout"/> and 250
        /// ms.
        /// </summary>
        public void Dispose() => Leave("");

        /// <summary>
        /// Leaves as <see cref="Dispose"/> does, but has the server keep the player for a new client with the same
        /// <see cref="ClientOptions.Key"/>.
        /// </summary>
        public void StepAway() => Leave("away");

        private TimeSpan Now()
        {
            TimeSpan now = clock();
            return now - (epoch ??= now);
        }

        /// <summary>Does an update's work short of showing anything, and returns whether the player is admitted.</summary>
        private bool Handshake()
        {
            engine.IsJoining = true;
            engine.Receive(Now());
            engine.Send();
            engine.IsJoining = false;
            return Ending is SessionEndedException ending ? throw ending : engine.Mirror != null;
        }

        private void Leave(string text)
        {
            farewell ??= text;
            if (!isUpdating)
            {
                Close(farewell);
            }
        }

        private void Close(string text)
        {
            Session session = engine.Session;
            if (session.Ending != null)
            {
                return;
            }

            engine.IsClosing = true;
            TimeSpan start = engine.Local;
            var waited = Stopwatch.StartNew();
            // A server reads nothing that a bye has overtaken.
            while (epoch != null && session.Ending == null && engine.Outbox.Waiting > 0 && waited.Elapsed < closeTimeout)
            {
                engine.Receive(start + waited.Elapsed);
                session.Send(engine.Local);
                Thread.Sleep(PollInterval);
            }
            session.SayBye(new SessionEndedException(EndCause.Left, text));
            for (waited.Restart(); closeTimeout > TimeSpan.Zero && waited.Elapsed < LongestByeWait && !session.IsByeAnswered();)
            {
                Thread.Sleep(PollInterval);
            }

            session.Disconnect();
        }
    }
}
