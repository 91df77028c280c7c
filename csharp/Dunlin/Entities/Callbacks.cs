using System;
using System.Runtime.ExceptionServices;

namespace Dunlin.Internal
{
    /// <summary>Calls the game's code. What that throws waits for the end of the update, so that a frame is never left half done.</summary>
    internal sealed class Callbacks
    {
        private ExceptionDispatchInfo? first;

        public void Call<T>(T argument, Action<T> callback)
        {
            try
            {
                callback(argument);
            }
            catch (Exception thrown)
            {
                Defer(thrown);
            }
        }

        public void Defer(Exception thrown) => first ??= ExceptionDispatchInfo.Capture(thrown);

        public void Rethrow()
        {
            ExceptionDispatchInfo? thrown = first;
            first = null;
            thrown?.Throw();
        }
    }
}
