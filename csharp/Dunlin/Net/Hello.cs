using System;
using System.Linq;
using System.Text;
using Dunlin.Wire;

namespace Dunlin.Net
{
    /// <summary>The first packet on each connection.</summary>
    internal sealed class Hello
    {
        private const int Version = 2;
        private const int KeyFlag = 0x80;
        private static readonly byte[] Magic = Encoding.ASCII.GetBytes("DNLN");
        private readonly uint build;
        private readonly byte[] match;
        private readonly byte[] ticket;
        private readonly byte[]? key;

        public Hello(ClientOptions options)
        {
            build = options.Build;
            match = Limited(options.Match, 64, nameof(options.Match));
            ticket = Limited(options.Ticket, 1000, nameof(options.Ticket));
            key = options.Key?.ToArray();
            if (key != null && (key.Length != Welcome.TokenSize || key.All(each => each == 0)))
            {
                throw new ArgumentException("A Key must be 16 random bytes.", nameof(options));
            }
        }

        /// <summary>Writes one that resumes a session or, without a token, asks for a new one.</summary>
        public BitWriter Write(BitWriter packet, byte[]? token)
        {
            packet.Clear().Bytes(Magic).Bits(Version, 16).Bytes(token ?? key ?? new byte[Welcome.TokenSize]).Bits(build, 32);
            int size = match.Length + (token == null && key != null ? KeyFlag : 0);
            ReadOnlySpan<byte> proof = token == null ? ticket : default;
            return size == 0 && proof.IsEmpty ? packet : packet.Byte(size).Bytes(match).Bytes(proof);
        }

        private static byte[] Limited(string? text, int most, string name)
        {
            byte[] bytes = Utf8.Strict.GetBytes(text ?? "");
            return bytes.Length <= most ? bytes : throw new ArgumentException($"The {name} has {bytes.Length} bytes, but may have {most}.");
        }
    }
}
