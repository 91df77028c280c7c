using System;
using System.Globalization;
using System.Net.WebSockets;
using Dunlin.Net;

namespace Dunlin
{
    /// <summary>Connects by WebSocket.</summary>
    public sealed class WebSocketDialer : IDialer
    {
        private readonly Uri address;
        private readonly Action<ClientWebSocketOptions>? configure;

        /// <summary>Makes one for a server.</summary>
        /// <param name="address">HOST:PORT, or a URL such as wss://HOST/PATH.</param>
        /// <param name="configure">Sets a proxy, headers or certificates on each new socket.</param>
        /// <exception cref="ArgumentException">The address is neither.</exception>
        public WebSocketDialer(string address, Action<ClientWebSocketOptions>? configure = null)
        {
            bool isUrl = address.Contains("://", StringComparison.Ordinal);
            string port = address.Substring(address.LastIndexOf(':') + 1);
            bool hasPort = address.Contains(':', StringComparison.Ordinal) &&
                ushort.TryParse(port, NumberStyles.None, CultureInfo.InvariantCulture, out _);
            string url = isUrl ? address : address.StartsWith(':') ? $"ws://localhost{address}" : $"ws://{address}";
            if (!(isUrl || hasPort) || !Uri.TryCreate(url, UriKind.Absolute, out Uri? parsed) ||
                parsed.Scheme is not ("ws" or "wss" or "http" or "https"))
            {
                // A URL may hold a secret, so it is not quoted.
                throw new ArgumentException(
                    "The address must be HOST:PORT, or a URL such as ws://HOST:PORT or wss://HOST/PATH.",
                    nameof(address));
            }
            this.address = new UriBuilder(parsed) { Scheme = parsed.Scheme is "wss" or "https" ? "wss" : "ws" }.Uri;
            this.configure = configure;
        }

        /// <inheritdoc/>
        public IConnection Dial()
        {
            var socket = new ClientWebSocket();
            socket.Options.KeepAliveInterval = TimeSpan.Zero; // The session has pings of its own.
            configure?.Invoke(socket.Options);
            return new WebSocketConnection(socket, address);
        }
    }
}
