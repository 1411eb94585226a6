using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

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

        /// <summary>Goes back to the first state, with this seed. Watches stay.</summary>
        public void Reset(ulong seed)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_reset(world.Raw, seed));
            (replaced, droppedAtLastPoll) = (true, 0);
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
            return report.Changes();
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
        }
    }
}
