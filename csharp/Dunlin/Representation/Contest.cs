using System.Collections.Generic;

namespace Dunlin.Internal
{
    /// <summary>An entity that wants a band with a cap.</summary>
    internal struct Contender
    {
        public int Row;
        public uint Id;

        /// <summary>The level that it had in the last frame.</summary>
        public int Had;

        // Its significance as it is, and as hysteresis favours it in a band that it has.
        public double Plain;
        public double Favoured;
    }

    /// <summary>Gives each of a look's capped bands to the best of those that want it, and passes the rest on to the next.</summary>
    internal sealed class Contest
    {
        // Each is a heap with the weakest first.
        private readonly List<Contender>[] holders = { new(), new(), new() };

        /// <summary>Puts an entity in a band, or in a farther one if it or another has to give way.</summary>
        public void Enter(Look look, int level, Contender contender, Detail[] details)
        {
            for (; ; level++)
            {
                if (!look.Uses(level))
                {
                    continue;
                }

                details[contender.Row].Level = (byte)level;
                details[contender.Row].Significance = Ladder.Within(level, contender.Plain);
                int room = look.Bands[level].Max;
                if (room == 0)
                {
                    return;
                }

                List<Contender> heap = holders[level];
                if (heap.Count < room)
                {
                    Push(heap, contender, level);
                    return;
                }
                if (Beats(contender, heap[0], level))
                {
                    contender = ReplaceWeakest(heap, contender, level);
                }
            }
        }

        public void Clear()
        {
            foreach (List<Contender> heap in holders)
            {
                heap.Clear();
            }
        }

        /// <summary>This is a total order, so that who wins does not depend on the order of the rows.</summary>
        private static bool Beats(in Contender a, in Contender b, int level)
        {
            double own = a.Had <= level ? a.Favoured : a.Plain;
            double other = b.Had <= level ? b.Favoured : b.Plain;
            return own != other ? own > other : a.Id < b.Id;
        }

        private static void Push(List<Contender> heap, in Contender contender, int level)
        {
            int at = heap.Count;
            heap.Add(contender);
            for (; at > 0 && Beats(heap[(at - 1) / 2], contender, level); at = (at - 1) / 2)
            {
                heap[at] = heap[(at - 1) / 2];
            }

            heap[at] = contender;
        }

        private static Contender ReplaceWeakest(List<Contender> heap, Contender contender, int level)
        {
            Contender weakest = heap[0];
            int at = 0;
            for (int child = 1; child < heap.Count; child = 2 * at + 1)
            {
                if (child + 1 < heap.Count && Beats(heap[child], heap[child + 1], level))
                {
                    child++;
                }

                if (!Beats(contender, heap[child], level))
                {
                    break;
                }

                heap[at] = heap[child];
                at = child;
            }
            heap[at] = contender;
            return weakest;
        }
    }
}
