using System;

namespace Micromach
{
    /// <summary>Calls that stand together. Disposing it undoes them, unless it has been committed.</summary>
    public readonly struct Transaction : IDisposable
    {
        private readonly World? world;
        private readonly ulong number;

        internal Transaction(World world, ulong number) => (this.world, this.number) = (world, number);

        /// <summary>Makes the calls stand. The next poll raises their events.</summary>
        /// <exception cref="MicromachException">It has been committed or undone already.</exception>
        public void Commit()
        {
            if (world == null || !world.IsOpen(number)) throw new MicromachException(Status.NoTransaction, "this transaction is not open");
            world.Commit();
        }

        /// <summary>Undoes the calls if it is still open. That leaves no event, and the instances that began in it are void.</summary>
        public void Dispose()
        {
            if (world != null && world.IsOpen(number)) world.Undo();
        }
    }

    public sealed unsafe partial class World
    {
        // They are numbered, so that a copy of one that has ended cannot end the next.
        private ulong transactions;

        /// <summary>Whether a transaction is open. Meanwhile a poll raises nothing, and load, reload, reset and restore fail.</summary>
        public bool InTransaction { get; private set; }

        /// <summary>Opens a transaction, for a <c>using</c> statement. They do not nest.</summary>
        public Transaction Begin()
        {
            using var world = owner.Lease();
            Check(Native.mm_world_begin(world.Raw));
            InTransaction = true;
            return new Transaction(this, ++transactions);
        }

        internal bool IsOpen(ulong transaction) => InTransaction && transaction == transactions && !owner.IsClosed;

        internal void Commit()
        {
            using var world = owner.Lease();
            InTransaction = false;
            Check(Native.mm_world_commit(world.Raw));
        }

        internal void Undo()
        {
            using var world = owner.Lease();
            InTransaction = false;
            Check(Native.mm_world_undo(world.Raw));
            Rewritten?.Invoke(Rewrite.Undo);
        }
    }
}
