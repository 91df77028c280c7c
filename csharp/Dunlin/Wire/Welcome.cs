using System;
using System.Linq;

namespace Dunlin.Wire
{
    /// <summary>What a server says when it admits a player, and the conversions that follow from that.</summary>
    internal sealed class Welcome
    {
        public const int TokenSize = 16;
        private const int MostBytes = 4096;

        public Welcome(ArraySegment<byte> body)
        {
            Fault.Unless(body.Count < MostBytes, "the welcome is too long");
            Json json = Json.Parse(body);
            TickRate = json["tickRate"].Integer(1, 240);
            Scale = json["scale"].Number;
            Bands = json["bands"].Items.Select(band => new Band(band)).ToArray();
            MaxCommand = Math.Min(json["maxCommand"].Number, int.MaxValue);
            double graceMs = json["graceMs"].Number;
            Fault.Unless(
                Scale is >= 1e-9 and <= 1e15 && Bands.Length is >= 1 and <= 8 && MaxCommand >= 1 && graceMs >= 0,
                "the welcome is out of range");
            Grace = TimeSpan.FromMilliseconds(Math.Min(graceMs, 1e12));
            bool decoded = Convert.TryFromBase64String(json["token"].Text, Token, out int size);
            Fault.Unless(decoded && size == TokenSize && Token.Any(each => each != 0), "the welcome has no token");
        }

        public int TickRate { get; }

        public double Scale { get; }

        public Band[] Bands { get; }

        public double MaxCommand { get; }

        public TimeSpan Grace { get; }

        public byte[] Token { get; } = new byte[TokenSize];

        public long LastTick => (long)TickRate << 32;

        public double Seconds(long tick) => (double)tick / TickRate;

        public TimeSpan Time(long tick) =>
            new(tick / TickRate * TimeSpan.TicksPerSecond + tick % TickRate * TimeSpan.TicksPerSecond / TickRate);

        /// <summary>Returns the nearest whole number of ticks, and at least one.</summary>
        public long Ticks(double seconds) => Math.Max(1, (long)Math.Round(seconds * TickRate, MidpointRounding.AwayFromZero));

        /// <summary>Returns a leg in the game's units.</summary>
        public Leg ToDraw(in ExactLeg exact, bool faces)
        {
            double perSecond = TickRate / Scale;
            var leg = new Leg
            {
                Start = Seconds(exact.Tick),
                Position = new Vec3(exact.Position.X / Scale, exact.Position.Y / Scale, exact.Position.Z / Scale),
                Velocity = exact.Velocity.Vector * perSecond,
                Acceleration = exact.Arc * (perSecond * TickRate),
                Speed = exact.Speed * perSecond / ExactLeg.SpeedUnits,
                Accel = exact.Accel * perSecond * TickRate / ExactLeg.SpeedUnits,
                Stops = exact.Accel < 0 && exact.Accel % 2 != 0,
            };
            if (faces && exact.Advances)
            {
                leg.Heading = Math.Atan2(leg.Velocity.Y, leg.Velocity.X);
            }
            else
            {
                leg.Heading = (short)exact.Heading / 32768.0 * Math.PI;
                leg.TurnRate = exact.Turn * TickRate / ExactLeg.AnglesPerRadian;
            }
            return leg;
        }
    }
}
