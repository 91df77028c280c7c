using System;
using Dunlin.Internal;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    internal enum NoticeKind : byte
    {
        Added,
        Changed,
        Removed,
        Event,
    }

    /// <summary>One thing that the game may want to hear of.</summary>
    internal struct Notice
    {
        /// <summary>For an event, its source.</summary>
        public Entity Entity;

        /// <summary>One of the server's.</summary>
        public SchemaType? Type;

        /// <summary>The server's real time.</summary>
        public double Time;
        public double GameTime;

        // An event's value lies between these bits.
        public int DataFrom;
        public int DataTo;
        public RemoveReason Reason;
        public NoticeKind Kind;

        /// <summary>Whether the drawn world has yet to get there.</summary>
        public bool Waits;
    }

    /// <summary>What has happened that the game has not been told, in order.</summary>
    internal sealed class Notices
    {
        private readonly Allowance allowance;
        private readonly CountedList<Notice> list;
        private readonly BitReader reader = new();
        private BitWriter eventData = new();
        private BitWriter spareData = new();
        private int dataCharge;

        public Notices(Allowance allowance)
        {
            this.allowance = allowance;
            list = new CountedList<Notice>(allowance, 56);
        }

        public Span<Notice> All => list.Items;

        public void Add(in Notice notice)
        {
            if (notice.Kind == NoticeKind.Changed && list.Count > 0)
            {
                ref Notice last = ref list[list.Count - 1];
                if (last.Kind == notice.Kind && last.Entity == notice.Entity && last.Type == notice.Type && last.Time == notice.Time)
                {
                    return;
                }
            }
            list.Add(notice);
        }

        /// <summary>Keeps an event as it is encoded, since only a listener needs its value.</summary>
        public void AddEvent(Notice notice, BitReader frame, int bits)
        {
            const int MostBytes = 128 << 20;
            int size = eventData.ByteCount + bits / 8;
            Fault.Unless(size <= MostBytes, "more than 128 MiB of events wait");
            allowance.Charge(2.0 * Math.Max(0, size - dataCharge));
            dataCharge = Math.Max(dataCharge, size);
            notice.DataFrom = eventData.Length;
            notice.DataTo = eventData.Copy(frame, bits).Length;
            list.Add(notice);
        }

        public BitReader OpenEvent(in Notice notice) => reader.Open(eventData.Data, notice.DataFrom, notice.DataTo);

        /// <summary>Forgets those that do not wait.</summary>
        public void Sweep()
        {
            int kept = 0;
            spareData.Clear();
            for (int i = 0; i < list.Count; i++)
            {
                if (!list[i].Waits)
                {
                    continue;
                }

                Notice notice = list[i];
                OpenEvent(notice);
                notice.DataFrom = spareData.Length;
                notice.DataTo = spareData.Copy(reader, reader.Left).Length;
                list[kept++] = notice;
            }
            list.Keep(kept);
            (eventData, spareData) = (spareData, eventData);
        }
    }
}
