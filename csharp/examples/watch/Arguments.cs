using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Dunlin.Watch
{
    /// <summary>The command line. A mistake in it is an ArgumentException.</summary>
    internal sealed class Arguments
    {
        public const string Usage = "Usage: watch HOST:PORT [--for DURATION] [--match NAME] [--build NUMBER]";

        private static readonly Dictionary<string, double> SecondsByUnit = new() { ["ms"] = 0.001, ["s"] = 1, ["m"] = 60, ["h"] = 3600 };

        public Arguments(string[] args)
        {
            var words = new Queue<string>(
                args.SelectMany(word => word.StartsWith("--", StringComparison.Ordinal) ? word.Split('=', 2) : new[] { word }));
            string? address = null;
            while (words.TryDequeue(out string? word))
            {
                string Next() => words.TryDequeue(out string? value) ? value : throw new ArgumentException($"{word} needs a value");
                if (word == "--for")
                {
                    Duration = ParseDuration(Next());
                }
                else if (word == "--match")
                {
                    Match = Next();
                }
                else if (word == "--build")
                {
                    Build = uint.TryParse(Next(), out uint build) ? build : throw new ArgumentException("--build must be a whole number");
                }
                else
                {
                    address = address == null && !word.StartsWith('-')
                        ? word
                        : throw new ArgumentException($"{word} is not expected. {Usage}");
                }
            }
            Address = address ?? throw new ArgumentException($"the address is missing. {Usage}");
        }

        public string Address { get; }

        /// <summary>Null means until the server stops.</summary>
        public TimeSpan? Duration { get; }

        public string? Match { get; }

        /// <summary>By default it passes for the newest build that there can be.</summary>
        public uint Build { get; } = uint.MaxValue;

        private static TimeSpan ParseDuration(string text)
        {
            Match parts = Regex.Match(text, @"^(?:([0-9]{1,6}(?:\.[0-9]+)?|\.[0-9]+)(ms|s|m|h))+$");
            double seconds = parts.Groups[1].Captures
                .Select(
                    (number, i) => double.Parse(
                        number.Value,
                        CultureInfo.InvariantCulture) * SecondsByUnit[parts.Groups[2].Captures[i].Value])
                .Sum();
            return seconds > 0
                ? TimeSpan.FromSeconds(seconds)
                : throw new ArgumentException($"--for is \"{text}\", but must be a positive duration, such as 8s or 1m30s");
        }
    }
}
