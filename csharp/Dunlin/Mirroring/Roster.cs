using System;
using System.Collections.Generic;
using System.Linq;
using Dunlin.Internal;
using Dunlin.Net;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>The names by which one stream's records mean entities and templates.</summary>
    internal sealed class Roster
    {
        public const int MostHandle = 1 << 23;
        private const int MostEntities = 1 << 22;
        private const int MostTemplates = 1 << 16;
        private const int TemplateBytes = 768;
        private readonly Rows rows;
        private readonly Allowance allowance;
        private readonly Dictionary<uint, Template> templates = new();
        private readonly HashSet<string> templateNames = new(StringComparer.Ordinal);
        private Held?[] byHandle = Array.Empty<Held?>();

        public Roster(World world)
        {
            rows = world.Rows;
            allowance = world.Allowance;
        }

        public Dictionary<uint, Template>.ValueCollection Templates => templates.Values;

        public Held? Find(uint handle) => handle < byHandle.Length ? byHandle[handle] : null;

        public Held Get(uint handle) => Find(handle) ?? throw Fault.Malformed($"no entity has the handle {handle}");

        public Template Define(uint index, string name)
        {
            Fault.Unless(
                index < MostTemplates && !templates.ContainsKey(index) && templateNames.Add(name),
                "a template's index or name is not free");
            allowance.Charge(TemplateBytes);
            return templates[index] = new Template(name, allowance);
        }

        public Held Admit(uint id, long handle, uint templateIndex)
        {
            Fault.Unless(templates.TryGetValue(templateIndex, out Template? template), "an entity enters with an unknown template");
            Fault.Unless(id != 0 && !rows.ById.ContainsKey(id), "an entity enters with an id that is not free");
            Fault.Unless(handle is > 0 and <= MostHandle && Find((uint)handle) == null, "an entity enters with a handle that is not free");
            Fault.Unless(rows.ById.Count < MostEntities, "there are too many entities");
            MakeRoom((int)handle);
            Held held = rows.Add(id, template);
            held.Handle = (int)handle;
            byHandle[handle] = held;
            rows.ById[id] = held;
            return held;
        }

        public void Dismiss(Held held)
        {
            byHandle[held.Handle] = null;
            rows.ById.Remove(held.Id);
            rows.Departed[held.Id] = held;
        }

        /// <summary>Gives the entities new handles, and tells a new stream all that is held.</summary>
        public void Restart(Link link, BitWriter message)
        {
            const int MostBytes = 1024;
            uint[] ids = rows.ById.Keys.OrderBy(id => id).ToArray();
            Array.Clear(byHandle, 0, byHandle.Length);
            for (int i = 0; i < ids.Length; i++)
            {
                Held held = rows.ById[ids[i]];
                held.Handle = i + 1;
                byHandle[i + 1] = held;
            }
            message.Begin(MessageKind.Held);
            foreach (ulong code in
                ids.Select(id => 2UL * id).Concat(templates.Keys.OrderBy(index => index).Select(index => 2UL * index + 1)))
            {
                if (message.ByteCount + (BitReader.BitLength(code) + 6) / 7 > MostBytes)
                {
                    link.Write(message.Written);
                    message.Begin(MessageKind.Held);
                }
                message.UVarint(code);
            }
            if (message.ByteCount > 1)
            {
                link.Write(message.Written);
            }
        }

        private void MakeRoom(int handle)
        {
            if (handle < byHandle.Length)
            {
                return;
            }

            int size = Math.Min(handle + handle / 4 + 64, MostHandle + 1);
            allowance.Charge(8.0 * (size - byHandle.Length));
            Array.Resize(ref byHandle, size);
        }
    }
}
