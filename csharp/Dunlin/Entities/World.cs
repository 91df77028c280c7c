using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Mirroring;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Internal
{
    /// <summary>The entities as the game sees them: in the client's own types, with its tables and its callbacks.</summary>
    internal sealed class World
    {
        private readonly Dictionary<SchemaType, object> typed = new();
        private readonly Dictionary<SchemaType, ComponentTable> tables = new();
        private readonly Dictionary<SchemaType, (EventChannel<Value> Channel, Value Scratch)> channels = new();
        private readonly BitReader reader = new();
        private readonly Action<SessionEndedException> fail;

        public World(long maxMemory, Action<SessionEndedException> fail)
        {
            this.fail = fail;
            Allowance = new Allowance(maxMemory);
            Rows = new Rows(Allowance);
            Entities = new EntityTable(Rows);
            Converter = new Converter(new ValueDecoder(Allowance));
        }

        public Allowance Allowance { get; }

        public Rows Rows { get; }

        public EntityTable Entities { get; }

        public Converter Converter { get; }

        public Callbacks Callbacks { get; } = new();

        public List<FieldColumn> EasedColumns { get; } = new();

        public long UpdateNumber { get; set; } = 1;

        // These two are null until the server's schema is known.
        public Catalog? Catalog { get; private set; }

        public PartLayout? Layout { get; private set; }

        public void Adopt(Catalog catalog)
        {
            // Only values of the client's own types are ever made, and a game that brings those has chosen their size.
            Allowance.Charge(catalog.Own == catalog.Served ? catalog.Own.Types.Sum(type => type.Form.LeastNodes) * Value.Size : 0);
            Layout = new PartLayout(catalog);
            Catalog = catalog;
        }

        public ComponentTable TableOf(SchemaType type)
        {
            if (!tables.TryGetValue(type, out ComponentTable? table))
            {
                tables[type] = table = new ComponentTable(this, type);
            }

            return table;
        }

        public ComponentTable<T> TableOf<T>(SchemaType type) where T : struct, IComponentRecord
        {
            if (!typed.TryGetValue(type, out object? table))
            {
                typed[type] = table = new ComponentTable<T>(this, TableOf(type));
            }

            return (ComponentTable<T>)table;
        }

        public EventChannel<Value> ChannelOf(SchemaType type)
        {
            if (!channels.TryGetValue(type, out (EventChannel<Value> Channel, Value Scratch) listener))
            {
                channels[type] = listener = (new EventChannel<Value>(), type.NewValue());
            }

            return listener.Channel;
        }

        public EventChannel<T> ChannelOf<T>(SchemaType type) where T : struct, IEventRecord
        {
            if (!typed.TryGetValue(type, out object? channel))
            {
                typed[type] = channel = NewChannel<T>(type);
            }

            return (EventChannel<T>)channel;
        }

        public bool Has(Held held, SchemaType type) => Catalog?.ServedFor(type) is SchemaType served && Layout!.Has(held.Parts, served);

        /// <summary>Decodes a component, and returns whether the parts have any of it.</summary>
        public bool Read(PartSet parts, SchemaType type, Value into, bool kept) =>
            Catalog?.ServedFor(type) is SchemaType served && Read(parts, served, Catalog.PairingOf(type)!, into, kept);

        public bool Read(PartSet parts, SchemaType served, Pairing pairing, Value into, bool kept)
        {
            if (!Layout!.Has(parts, served))
            {
                return false;
            }
            // The game's own code may be the caller, so a value that is too large ends the session here.
            try
            {
                Converter.Decoder.Begin();
                Layout.Decode(parts, served, pairing, into, Converter.Decoder, reader);
                Converter.Decoder.End(kept);
                return true;
            }
            catch (SessionEndedException fault)
            {
                fail(fault);
                return false;
            }
        }

        public bool TryCharge(double bytes)
        {
            try
            {
                Allowance.Charge(bytes);
                return true;
            }
            catch (SessionEndedException fault)
            {
                fail(fault);
                return false;
            }
        }

        public void NoteChanging(Held held, SchemaType served) => TableFor(served)?.NoteChanging(held);

        /// <summary>Brings the columns up to date with what has arrived.</summary>
        public void Refresh(Notices notices)
        {
            if (tables.Count == 0)
            {
                return;
            }

            foreach (ref Notice notice in notices.All)
            {
                if (notice.Kind == NoticeKind.Changed)
                {
                    TableFor(notice.Type!)?.Refresh(notice.Entity.Self);
                }
                else if (notice.Kind == NoticeKind.Added)
                {
                    foreach (ComponentTable table in tables.Values)
                    {
                        table.Refresh(notice.Entity.Self);
                    }
                }
            }
        }

        public void Tell(Notices notices)
        {
            foreach (ref Notice notice in notices.All)
            {
                try
                {
                    if (!notice.Waits)
                    {
                        Tell(notice, notices);
                    }
                }
                catch (Exception thrown)
                {
                    Callbacks.Defer(thrown);
                }
            }
        }

        public void Free(Held held)
        {
            Callbacks.Call((table: Entities, entity: held.Entity), static call => call.table.TellFreed(call.entity));
            foreach (ComponentTable table in tables.Values)
            {
                table.Release(held);
            }

            Rows.Remove(held);
        }

        private EventChannel<T> NewChannel<T>(SchemaType type) where T : struct, IEventRecord
        {
            var channel = new EventChannel<T>();
            T record = default;
            ChannelOf(type).Received += happening =>
            {
                record.Read(happening.Value);
                channel.Tell(new GameEvent<T>(record, happening.Source, happening.Time));
            };
            return channel;
        }

        private ComponentTable? TableFor(SchemaType served) =>
            Catalog!.OwnFor(served) is SchemaType own && tables.TryGetValue(own, out ComponentTable? table) ? table : null;

        private void Tell(in Notice notice, Notices notices)
        {
            if (notice.Kind == NoticeKind.Added)
            {
                Entities.TellAdded(notice.Entity);
            }
            else if (notice.Kind == NoticeKind.Removed)
            {
                Entities.TellRemoved(notice.Entity, notice.Reason);
            }
            else if (notice.Kind == NoticeKind.Changed)
            {
                TableFor(notice.Type!)?.TellChanged(notice.Entity.Self);
            }
            else if (Catalog!.OwnFor(notice.Type!) is SchemaType own &&
                channels.TryGetValue(own, out (EventChannel<Value> Channel, Value Scratch) listener))
            {
                try
                {
                    Converter.Decode(notices.OpenEvent(notice), Catalog.PairingOf(own)!, listener.Scratch, kept: true);
                }
                catch (SessionEndedException fault)
                {
                    fail(fault);
                    return;
                }

                listener.Channel.Tell(new GameEvent<Value>(listener.Scratch, notice.Entity, notice.GameTime));
            }
        }
    }
}
