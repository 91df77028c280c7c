namespace Dunlin
{
    /// <summary>Where a client would like to look. Give a radius, or half the width and the height.</summary>
    public struct Viewpoint
    {
        /// <summary>The middle of the view.</summary>
        public Vec2 Center { get; set; }

        /// <summary>Half the width and half the height of a rectangle.</summary>
        public Vec2 Half { get; set; }

        /// <summary>The radius of a circle.</summary>
        public double Radius { get; set; }

        /// <summary>
        /// The size of the least detail that can be seen, such as a pixel's on the ground. A coarser one takes fewer bytes.
        /// </summary>
        public double Resolution { get; set; }
    }

    /// <summary>Says that the server did not carry out a command.</summary>
    public readonly struct Refusal
    {
        internal Refusal(long command, string text)
        {
            Command = command;
            Text = text;
        }

        /// <summary>The number that <see cref="Client.Send(Value)"/> returned.</summary>
        public long Command { get; }

        /// <summary>The server's reason. Never show it as markup.</summary>
        public string Text { get; }

        /// <inheritdoc/>
        public override string ToString() => $"command {Command} was refused: {Text}";
    }
}
