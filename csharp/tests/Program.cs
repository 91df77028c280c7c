using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;

namespace Dunlin.Tests
{
    /// <summary>Marks a static method as a test. There is no test framework here, since that would be a package.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute
    {
    }

    /// <summary>
    /// With no arguments it runs every test, and with one those whose names hold it. The Go tests in the folder above start it
    /// with "live", the name of a trial and an address, or with "bench" and a file.
    /// </summary>
    internal static class Program
    {
        private static int Main(string[] args)
        {
            if (args.Length == 3 && args[0] == "live")
            {
                return Run(args[1], () => Invoke(typeof(Live).GetMethod(args[1]), args[2])) ? 0 : 1;
            }

            if (args.Length == 2 && args[0] == "bench")
            {
                return Run("bench", () => Bench.Replay(args[1])) ? 0 : 1;
            }

            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .SelectMany(type => type.GetMethods())
                .Where(
                    method => method.IsDefined(typeof(TestAttribute)) &&
                    NameOf(method).Contains(args.FirstOrDefault() ?? "", StringComparison.Ordinal))
                .ToArray();
            int failed = tests.Count(test => !Run(NameOf(test), () => Invoke(test)));
            Console.WriteLine($"{tests.Length - failed} of {tests.Length} tests pass");
            return failed == 0 && tests.Length > 0 ? 0 : 1;
        }

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

        private static void Invoke(MethodInfo method, params object[] arguments) =>
            (method.Invoke(null, arguments) as Task)?.GetAwaiter().GetResult();

        private static bool Run(string name, Action test)
        {
            var watch = Stopwatch.StartNew();
            try
            {
                test();
                Console.WriteLine($"ok   {name} ({watch.ElapsedMilliseconds} ms)");
                return true;
            }
            catch (Exception thrown)
            {
                Console.WriteLine($"FAIL {name}: {(thrown is TargetInvocationException ? thrown.InnerException : thrown)}");
                return false;
            }
        }
    }
}
