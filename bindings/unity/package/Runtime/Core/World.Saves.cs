using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Micromach
{
    public sealed unsafe partial class World
    {
        /// <summary>A hash of the state that is the same on every platform.</summary>
        public ulong Hash
        {
            get
            {
                using var world = owner.Lease();
                ulong hash;
                Check(Native.mm_world_hash(world.Raw, &hash));
                return hash;
            }
        }

        /// <summary>How many bytes a snapshot takes now. It grows with the instances that are alive.</summary>
        public int SnapshotSize
        {
            get
            {
                using var world = owner.Lease();
                ulong size;
                CheckUnlessTooSmall(Native.mm_world_snapshot(world.Raw, null, 0, &size));
                return checked((int)size);
            }
        }

        /// <summary>Starts a world from a save, with its seed and policy and with no waiting events.</summary>
        /// <param name="model">What it runs, which may be a later version than that of the save.</param>
        /// <param name="save">What <see cref="Save"/> gave.</param>
        /// <param name="changes">What differs in the model.</param>
        /// <param name="eventCapacity">How many events are queued before they are summed up; at 0, the default.</param>
        /// <param name="memoryBudget">In bytes; at 0, the default, or what the state needs if that is more.</param>
        public static World FromSave(Model model, ReadOnlySpan<byte> save, out IReadOnlyList<Change> changes, uint eventCapacity = 0, ulong memoryBudget = 0)
        {
            using var program = (model ?? throw new ArgumentNullException(nameof(model))).Owner.Lease();
            mm_world* world = null;
            mm_report* made = null;
            int status;
            fixed (byte* first = &MemoryMarshal.GetReference(save))
            {
                status = Native.mm_world_from_save(program.Raw, first, (ulong)save.Length, memoryBudget, eventCapacity, &world, &made);
            }
            using var report = new Report(made);
            report.ThrowUnlessOk(status);
            changes = report.Changes();
            return new World(new WorldOwner(world), model.Share());
        }

        /// <summary>Goes back to the first state, with this seed. Watches stay.</summary>
        public void Reset(ulong seed)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_reset(world.Raw, seed));
            (replaced, droppedAtLastPoll) = (true, 0);
            Rewritten?.Invoke(Rewrite.Reset);
        }

        /// <summary>The state as bytes that any platform, and any later version of the model, can load.</summary>
        public byte[] Save()
        {
            using var world = owner.Lease();
            ulong size;
            CheckUnlessTooSmall(Native.mm_world_save(world.Raw, null, 0, &size));
            var save = new byte[size];
            fixed (byte* first = save) Check(Native.mm_world_save(world.Raw, first, size, &size));
            return save;
        }

        /// <summary>Takes the state of a save and lists what differs in the model, or throws and changes nothing.</summary>
        public IReadOnlyList<Change> Load(ReadOnlySpan<byte> save)
        {
            using var world = owner.Lease();
            mm_report* made;
            // Mono 6.8 cannot pin a read-only span directly.
            fixed (byte* first = &MemoryMarshal.GetReference(save))
            {
                Check(Native.mm_world_load(world.Raw, first, (ulong)save.Length, &made));
            }
            using var report = new Report(made);
            (replaced, droppedAtLastPoll) = (true, 0);
            Rewritten?.Invoke(Rewrite.Load);
            return report.Changes();
        }

        /// <summary>Goes on under another model and lists what that changed, or throws and changes nothing.</summary>
        public IReadOnlyList<Change> Reload(Model model)
        {
            using var world = owner.Lease();
            using var program = (model ?? throw new ArgumentNullException(nameof(model))).Owner.Lease();
            mm_report* made;
            Check(Native.mm_world_reload(world.Raw, program.Raw, &made));
            using var report = new Report(made);
            using Model old = Model;
            Model = model.Share();
            Rewritten?.Invoke(Rewrite.Reload);
            return report.Changes();
        }

        /// <summary>The state of nodes that are gone, which comes back when a model has their paths again.</summary>
        public IReadOnlyList<Parked> GetParked()
        {
            using var world = owner.Lease();
            uint count, size = (uint)sizeof(mm_parked);
            CheckUnlessTooSmall(Native.mm_world_parked(world.Raw, null, 0, size, &count));
            var found = new mm_parked[count];
            fixed (mm_parked* first = found) Check(Native.mm_world_parked(world.Raw, first, count, size, &count));
            return Array.ConvertAll(found, it => new Parked(it));
        }

        /// <summary>Discards for good what is parked at a path and within it, and tells whether there was any.</summary>
        public bool Forget(string path)
        {
            using var world = owner.Lease();
            byte[] bytes = Encoding.UTF8.GetBytes(path ?? throw new ArgumentNullException(nameof(path)));
            uint forgotten;
            fixed (byte* first = bytes) Check(Native.mm_world_forget(world.Raw, first, (ulong)bytes.Length, &forgotten));
            return forgotten != 0;
        }

        /// <summary>Discards for good all that is parked.</summary>
        public void ForgetAll()
        {
            using var world = owner.Lease();
            Check(Native.mm_world_forget_all(world.Raw));
        }

        /// <summary>Copies the state for <see cref="Restore"/>, and gives its size.</summary>
        public int Snapshot(Span<byte> buffer)
        {
            using var world = owner.Lease();
            ulong size;
            fixed (byte* first = buffer) Check(Native.mm_world_snapshot(world.Raw, first, (ulong)buffer.Length, &size));
            return (int)size;
        }

        /// <summary>Goes back to a snapshot made under the same model, or throws and changes nothing.</summary>
        public void Restore(ReadOnlySpan<byte> snapshot)
        {
            using var world = owner.Lease();
            fixed (byte* first = &MemoryMarshal.GetReference(snapshot))
            {
                Check(Native.mm_world_restore(world.Raw, first, (ulong)snapshot.Length));
            }
            (unheard, droppedAtLastPoll) = (true, 0);
            Rewritten?.Invoke(Rewrite.Restore);
        }
    }
}
