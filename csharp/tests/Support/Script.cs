using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Dunlin.Net;
using Dunlin.Wire;

namespace Dunlin.Tests
{
    /// <summary>A client, and a server that says whatever a test likes.</summary>
    internal sealed class Script : IDialer, IConnection
    {
        /// <summary>The types of the example in docs/reference/wire-frames.md.</summary>
        public const string ExampleTypes =
            "{'name':'Boom','kind':'event','fields':[{'name':'N','type':'int','min':'0','max':'255'}]}," +
            "{'name':'Health','kind':'component','fields':[{'name':'HP','type':'int','min':'0','max':'255'}]}";

        private const string PoseTypes =
            "{'name':'motion.Rotation','kind':'component','fields':[{'name':'Quat','type':'quat','bits':12}]}," +
            "{'name':'motion.Scale','kind':'component','fields':[{'name':'Factor','type':'struct','fields':[" +
            "{'name':'X','type':'float','bits':32},{'name':'Y','type':'float','bits':32},{'name':'Z','type':'float','bits':32}]}]}";

        private const string Welcome =
            "{'tickRate':20,'scale':10000,'bands':[{'moving':500,'resting':100,'velocity':[63,16,2]}]," +
            "'token':'AQEBAQEBAQEBAQEBAQEBAQ==','graceMs':30000,'maxCommand':2000}";

        private readonly Queue<(byte[] Data, TimeSpan Waited)> arrived = new();
        private readonly BitWriter lastPacket = new BitWriter().Bytes(new byte[4096]).Clear().Byte(0);
        private int segments;

        public Script(Schema schema = null, Action<ClientOptions> configure = null)
        {
            Options = new ClientOptions { Schema = schema, Clock = () => Now, CloseTimeout = TimeSpan.Zero };
            configure?.Invoke(Options);
            Client = new Client(this, Options);
        }

        public Client Client { get; }

        public ClientOptions Options { get; }

        public TimeSpan Now { get; set; }

        /// <summary>With null, nothing is kept.</summary>
        public List<byte[]> Sent { get; set; } = new();

        public bool IsReliable { get; set; } = true;

        public int MaxPacket { get; set; } = 1 << 16;

        public string Failure { get; private set; }

        public static string Describe(string types) => $"{{'types':[{types},{PoseTypes}]}}".Replace('\'', '"');

        public static byte[] Hex(string text) => text.Split(' ').Select(pair => Convert.ToByte(pair, 16)).ToArray();

        public IConnection Dial()
        {
            Failure = null;
            return this;
        }

        public void Dispose()
        {
        }

        public bool TrySend(ReadOnlySpan<byte> packet)
        {
            Sent?.Add(packet.ToArray());
            if (packet[0] < 0x20)
            {
                lastPacket.Clear().Bytes(packet);
            }

            return true;
        }

        public bool TryReceive(out ArraySegment<byte> packet, out TimeSpan waited)
        {
            bool any = arrived.TryDequeue(out (byte[] Data, TimeSpan Waited) next);
            Failure = any && next.Data == null ? "lost" : null;
            packet = next.Data ?? Array.Empty<byte>();
            waited = next.Waited;
            return next.Data != null;
        }

        /// <summary>Takes null for the end of the connection.</summary>
        public Script Packet(byte[] data, TimeSpan waited = default)
        {
            arrived.Enqueue((data, waited));
            return this;
        }

        /// <summary>Acknowledges all segments up to the last in the client's latest packet.</summary>
        public void Acknowledge()
        {
            foreach ((int number, _) in Segments(lastPacket.Written.ToArray()))
            {
                Packet(new BitWriter().Byte(0x10).Bits((ulong)number + 1, 22).Bits(0, 2).Written.ToArray());
            }
        }

        /// <summary>Joins all that has been said.</summary>
        public Script InOnePacket()
        {
            byte[] joined = arrived.SelectMany(packet => packet.Data.Skip(1)).Prepend(default).ToArray();
            arrived.Clear();
            return Packet(joined);
        }

        public Script Greet(string types = ExampleTypes) =>
            Say(Encoding.UTF8.GetBytes($"\r{Describe(types)}")).Say(Encoding.UTF8.GetBytes($"\u0001{Welcome}".Replace('\'', '"')));

        public Script Say(BitWriter message) => Say(message.Written.ToArray());

        public Script Say(byte[] message)
        {
            const int SegmentsInPacket = 60;
            var packet = new BitWriter();
            for (int from = 0; from < message.Length; from += Segment.MostBytes)
            {
                if (packet.Length == 0)
                {
                    packet.Byte(0);
                }

                int size = Math.Min(Segment.MostBytes, message.Length - from);
                bool last = from + size == message.Length;
                packet.Bits((ulong)segments++, 22).Flag(from == 0).Flag(last).UVarint((ulong)size).Bytes(message.AsSpan(from, size));
                if (last || segments % SegmentsInPacket == 0)
                {
                    Packet(packet.Written.ToArray());
                    packet.Clear();
                }
            }
            return this;
        }

        /// <summary>Runs frames until the client has read all that was said, or has ended.</summary>
        public Client Update()
        {
            while (Client.Update() && arrived.Count > 0)
            {
                continue;
            }

            return Client;
        }

        /// <summary>Returns the messages that the client has sent, where each fits a segment.</summary>
        public List<byte[]> Messages() => Sent.SelectMany(Segments).Select(segment => segment.Data).ToList();

        /// <summary>Returns those of a client's packet.</summary>
        public static IEnumerable<(int Number, byte[] Data)> Segments(byte[] packet)
        {
            BitReader reader = new BitReader().Open(packet);
            int head = reader.Small(8);
            if (head >= 0x20)
            {
                yield break;
            }

            reader.Skip(head == 0 ? 0 : 24);
            for (int i = 0; i < 2 * (head & 15); i++)
            {
                reader.UVarint(Receiver.Window, "range");
            }

            while (reader.Left > 0)
            {
                yield return (reader.Small(24), reader.Bytes((int)reader.UVarint(Segment.MostBytes, "size")).ToArray());
            }
        }
    }
}
