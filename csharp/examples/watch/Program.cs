using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Dunlin.Watch
{
    /// <summary>Prints what a client would draw, as CSV, as "dunlin watch" does.</summary>
    internal static class Program
    {
        private const int Done = 0;
        private const int Failed = 1;
        private const int Misused = 2;
        private static readonly TimeSpan FrameTime = TimeSpan.FromTicks(TimeSpan.TicksPerSecond / 60);

        // A busy server may never send a whole view.
        private static readonly TimeSpan LongestJoin = TimeSpan.FromSeconds(5);

        private static async Task<int> Main(string[] args)
        {
            if (args.Contains("--help") || args.Contains("-h"))
            {
                Console.WriteLine(Arguments.Usage);
                return Done;
            }
            using var interrupt = new CancellationTokenSource();
            Console.CancelKeyPress += (_, key) =>
            {
                key.Cancel = true;
                interrupt.Cancel();
            };
            try
            {
                await Watch(new Arguments(args), interrupt.Token);
                return Done;
            }
            catch (Exception thrown) when (thrown is OperationCanceledException or IOException)
            {
                return Done; // The user has had enough, or the reader has.
            }
            catch (Exception thrown) when (thrown is ArgumentException or SessionEndedException or TimeoutException)
            {
                Console.Error.WriteLine($"watch: {thrown.Message}");
                return thrown is ArgumentException ? Misused : Failed;
            }
        }

        private static async Task Watch(Arguments arguments, CancellationToken interrupt)
        {
            var options = new ClientOptions
            {
                Match = arguments.Match,
                Build = arguments.Build,
                Ticket = Environment.GetEnvironmentVariable("DUNLIN_TICKET")?.Trim(),
            };
            using Client client = await Client.ConnectAsync(arguments.Address, options, interrupt);
            for (var joining = Stopwatch.StartNew(); client.Update() && !client.IsComplete && joining.Elapsed < LongestJoin;)
            {
                await Task.Delay(5, interrupt);
            }

            var printer = new Printer(client, new StreamWriter(OpenOutput(), new UTF8Encoding(false), 1 << 16));
            var watched = Stopwatch.StartNew();
            while (client.State != ClientState.Ended)
            {
                printer.PrintFrame();
                await Task.Delay(
                    FrameTime - new TimeSpan(watched.Elapsed.Ticks % FrameTime.Ticks) + TimeSpan.FromMilliseconds(1),
                    interrupt);
                if (watched.Elapsed >= arguments.Duration)
                {
                    break;
                }

                client.Update();
            }
            if (client.State == ClientState.Reconnecting)
            {
                throw new TimeoutException("the connection was lost, and the last rows are guesses");
            }

            if (client.Ending is SessionEndedException ending && (ending.Cause != EndCause.Shutdown || arguments.Duration != null))
            {
                throw ending;
            }
        }

        /// <summary>The console's own stream says nothing when the reader of a pipe has gone, as head does.</summary>
        private static Stream OpenOutput()
        {
            if (Environment.OSVersion.Platform != PlatformID.Unix)
            {
                return Console.OpenStandardOutput();
            }

            var output = new FileStream(new Microsoft.Win32.SafeHandles.SafeFileHandle(new IntPtr(1), false), FileAccess.Write, 1);
            return output.CanSeek ? Console.OpenStandardOutput() : output;
        }
    }
}
