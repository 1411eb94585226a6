using System;
using System.Collections.Generic;

namespace Micromach
{
    /// <summary>The time that totals cover.</summary>
    public enum Period
    {
        /// <summary>Since the world was started, reset or loaded, or its totals were cleared.</summary>
        Running = (int)Native.MM_PERIOD_RUNNING,
        /// <summary>The last step, also after <see cref="World.Advance"/>. Firings since then have no part in it.</summary>
        LastStep = (int)Native.MM_PERIOD_LAST_STEP,
        /// <summary>The last call that fired something, with all its times and waves.</summary>
        LastFiring = (int)Native.MM_PERIOD_LAST_FIRING,
    }

    /// <summary>What has come to a pool and left it, in all its instances.</summary>
    public readonly struct Total
    {
        internal Total(in mm_total raw) =>
            (Cause, Earned, Spent, Lost) = (new Node(raw.cause), new Amount(raw.earned), new Amount(raw.spent), new Amount(raw.lost));

        /// <summary>An action, a flow's label, or else the node at a flow's other end. It is none for the game's own calls, and in a sum.</summary>
        public Node Cause { get; }

        /// <summary>What arrived.</summary>
        public Amount Earned { get; }

        /// <summary>What left.</summary>
        public Amount Spent { get; }

        /// <summary>What a source offered, and the pool had no room for.</summary>
        public Amount Lost { get; }
    }

    public sealed unsafe partial class World
    {
        private mm_total[] totalled = Array.Empty<mm_total>();

        /// <summary>The sum of all causes, for a pool that was given to <see cref="Model.WithTotals"/>.</summary>
        public Total GetTotal(Node pool, Period period = Period.Running)
        {
            using var world = owner.Lease();
            mm_total total;
            Check(Native.mm_world_total(world.Raw, pool.Handle, (uint)period, &total, (uint)sizeof(mm_total)), pool);
            return new Total(total);
        }

        /// <summary>Fills a list with such a pool's totals by cause, always in the same order.</summary>
        public void GetTotals(Node pool, List<Total> totals, Period period = Period.Running)
        {
            if (totals == null) throw new ArgumentNullException(nameof(totals));
            using var world = owner.Lease();
            uint count = 0;
            int status;
            do
            {
                if (totalled.Length < count) totalled = new mm_total[count];
                fixed (mm_total* first = totalled)
                {
                    status = Native.mm_world_totals(world.Raw, pool.Handle, (uint)period, first, (uint)totalled.Length, (uint)sizeof(mm_total), &count);
                }
            } while (status == Native.MM_ERROR_BUFFER_TOO_SMALL && totalled.Length < count);
            Check(status, pool);
            totals.Clear();
            for (int index = 0; index < count; index++) totals.Add(new Total(totalled[index]));
        }

        /// <summary>Starts the running totals again from 0.</summary>
        public void ClearTotals()
        {
            using var world = owner.Lease();
            Check(Native.mm_world_clear_totals(world.Raw));
        }
    }
}
