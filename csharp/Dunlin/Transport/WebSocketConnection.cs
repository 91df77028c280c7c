using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Dunlin.Net
{
    /// <summary>A WebSocket that is read and written in the background, so that the client's thread only copies bytes.</summary>
    [SuppressMessage("Usage", "CA2213", Justification = "The writing thread disposes what it uses, once it has sent what is left.")]
    internal sealed class WebSocketConnection : IConnection
    {
        private const int MostWaitingBytes = 4 << 20;
        private static readonly TimeSpan FlushTime = TimeSpan.FromSeconds(1);
        private static readonly TimeSpan RoomPause = TimeSpan.FromMilliseconds(10);
        private readonly ClientWebSocket socket;
        private readonly PacketQueue incoming = new(MostWaitingBytes);
        private readonly PacketQueue outgoing = new(MostWaitingBytes / 4);
        private readonly CancellationTokenSource abort = new();
        private readonly object signal = new();
        private bool hasWork;
        private volatile bool disposed;
        private volatile string? lost;

        public WebSocketConnection(ClientWebSocket socket, Uri address)
        {
            this.socket = socket;
            // Waking a thread allocates nothing on the caller's, which is not so of completing a task.
            new Thread(() => Run(address)) { IsBackground = true, Name = "Dunlin WebSocket" }.Start();
        }

        public bool IsReliable => true;

        public int MaxPacket => 1 << 16;

        public string? Failure { get; private set; }

        public bool TrySend(ReadOnlySpan<byte> packet)
        {
            bool taken = outgoing.TryAdd(packet);
            Wake();
            return taken;
        }

        public bool TryReceive(out ArraySegment<byte> packet, out TimeSpan waited)
        {
            string? lostBefore = lost;
            bool taken = incoming.TryTake(out packet, out long timestamp);
            waited = taken
                ? new TimeSpan((long)((double)(Stopwatch.GetTimestamp() - timestamp) / Stopwatch.Frequency * TimeSpan.TicksPerSecond))
                : default;
            Failure = taken ? null : lostBefore;
            return taken;
        }

        public void Dispose()
        {
            lock (signal)
            {
                if (!disposed)
                {
                    abort.CancelAfter(FlushTime);
                }

                disposed = true;
            }
            Wake();
        }

        private static string Describe(Exception thrown) => thrown.GetBaseException().Message;

        private void Wake()
        {
            lock (signal)
            {
                hasWork = true;
                Monitor.Pulse(signal);
            }
        }

        private void WaitForWork()
        {
            lock (signal)
            {
                while (!hasWork)
                {
                    Monitor.Wait(signal);
                }

                hasWork = false;
            }
        }

        private void Run(Uri address)
        {
            CancellationToken aborted = abort.Token;
            Task? reading = null;
            try
            {
                socket.ConnectAsync(address, aborted).GetAwaiter().GetResult();
                reading = Read(aborted);
                WriteUntilOver(aborted);
                socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", aborted).GetAwaiter().GetResult();
            }
            catch (Exception thrown)
            {
                // The reader reports a loss if it runs, since the server's last words may still be unread.
                if (reading == null)
                {
                    lost = Describe(thrown);
                }
            }
            reading?.Wait(FlushTime);
            socket.Dispose();
            lock (signal)
            {
                disposed = true;
            }
            abort.Cancel();
            abort.Dispose();
        }

        private void WriteUntilOver(CancellationToken aborted)
        {
            for (bool over = false; !over;)
            {
                WaitForWork();
                over = disposed || lost != null;
                while (outgoing.TryTake(out ArraySegment<byte> packet, out _))
                {
                    socket.SendAsync(packet, WebSocketMessageType.Binary, true, aborted).GetAwaiter().GetResult();
                }
            }
        }

        private async Task Read(CancellationToken aborted)
        {
            try
            {
                lost = await ReadUntilOver(aborted).ConfigureAwait(false);
            }
            catch (Exception thrown)
            {
                lost = Describe(thrown);
            }
            Wake();
        }

        private async Task<string> ReadUntilOver(CancellationToken aborted)
        {
            byte[] buffer = new byte[MaxPacket + 1];
            for (int size = 0; ;)
            {
                ValueWebSocketReceiveResult result = await socket.ReceiveAsync(buffer.AsMemory(size), aborted).ConfigureAwait(false);
                size += result.Count;
                if (result.MessageType == WebSocketMessageType.Close)
                {
                    return "the server closed the connection";
                }

                if (result.MessageType != WebSocketMessageType.Binary || size > MaxPacket || (result.EndOfMessage && size == 0))
                {
                    return "the server sent a message that is not a packet";
                }
                if (!result.EndOfMessage)
                {
                    continue;
                }
                // While the game does not update, the socket's own buffers hold the server back.
                while (!disposed && !incoming.TryAdd(buffer.AsSpan(0, size)))
                {
                    await Task.Delay(RoomPause, aborted).ConfigureAwait(false);
                }

                size = 0;
            }
        }
    }
}
