using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

namespace Dunlin.Watch
{
    /// <summary>Turns what a client draws into rows of CSV.</summary>
    internal sealed class Printer
    {
        /// <summary>"dunlin play" gives each entity this component, with its id in the recording.</summary>
        private const string RecordedId = "RecordedID";

        // This also matches what Cell makes of a formula, so that two ids never become one.
        private static readonly Regex Formula = new(@"^['\t\n\f\r ]*[-=+@－＝＋＠]");
        private static readonly Regex NegativeNumber = new(@"^-([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\z");
        private readonly Client client;
        private readonly TextWriter output;
        private readonly ComponentTable? recordedIds;
        private readonly Column<Label?> labels;
        private readonly List<int> rows = new();

        public Printer(Client client, TextWriter output)
        {
            this.client = client;
            this.output = output;
            labels = client.Entities.CreateColumn<Label?>();
            if (client.Schema.Find(RecordedId) is { Kind: SchemaKind.Component } type &&
                type.NewValue().Find("Text")?.Kind == ValueKind.Text)
            {
                recordedIds = client.Components(RecordedId);
                recordedIds.Changed += entity => labels[entity] = null;
            }
            output.Write("t,id,x,y,z\n");
        }

        /// <summary>Prints the rows of the last update, in the order of their ids.</summary>
        public void PrintFrame()
        {
            rows.Clear();
            foreach (Entity entity in client.Entities)
            {
                if (!entity.IsPlaced)
                {
                    continue;
                }

                labels[entity] ??= new Label(entity.Id, recordedIds?.Get(entity)?["Text"].AsText());
                rows.Add(entity.Row);
            }
            rows.Sort((a, b) => Label.Compare(labels.Values[a]!, labels.Values[b]!));
            string time = client.Time.ToString("F6", CultureInfo.InvariantCulture);
            foreach (int row in rows)
            {
                Vec3 at = client.Entities.Drawn[row].Position;
                output.Write($"{time},{labels.Values[row]!.Printed},{Length(at.X)},{Length(at.Y)},{Length(at.Z)}\n");
            }
            output.Flush();
        }

        private static string Length(double value) => (Math.Abs(value) < 0.00005 ? 0 : value).ToString("F4", CultureInfo.InvariantCulture);

        /// <summary>Returns a stranger's text as a cell that neither a spreadsheet nor a terminal will act on.</summary>
        private static string Cell(string text)
        {
            text = string.Concat(text.Select(c => char.IsControl(c) && c is not ('\t' or '\r' or '\n') ? $"\\x{(int)c:x2}" : c.ToString()));
            if (Formula.IsMatch(text) && !NegativeNumber.IsMatch(text))
            {
                text = $"'{text}";
            }

            bool quoted = text.Any(",;\"\t\r\n".Contains) || text != text.Trim();
            return quoted ? $"\"{text.Replace("\"", "\"\"", StringComparison.Ordinal)}\"" : text;
        }

        private sealed class Label
        {
            private readonly uint id;
            private readonly byte[] recorded;

            public Label(uint id, string? recorded)
            {
                this.id = id;
                this.recorded = Encoding.UTF8.GetBytes(recorded ?? "");
                Printed = recorded == null ? id.ToString(CultureInfo.InvariantCulture) : Cell(recorded);
            }

            public string Printed { get; }

            /// <summary>Network ids are random, and would shuffle a recording's rows from run to run.</summary>
            public static int Compare(Label a, Label b) =>
                a.recorded.AsSpan().SequenceCompareTo(b.recorded) is int order and not 0 ? order : a.id.CompareTo(b.id);
        }
    }
}
