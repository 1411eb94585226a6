using System;

namespace Micromach
{
    /// <summary>A call that puts another state in place of the world's.</summary>
    internal enum Rewrite { Load, Reset, Restore, Reload, Undo }

    public sealed unsafe partial class World
    {
        private bool muted, replaced, unheard;
        private ulong droppedAtLastPoll;

        /// <summary>A watched value changed.</summary>
        public event Action<WorldEvent>? Changed;

        /// <summary>A watched node acted.</summary>
        public event Action<WorldEvent>? Acted;

        /// <summary>An instance began. It may have ended again by the time of the poll.</summary>
        public event Action<WorldEvent>? Began;

        /// <summary>An instance ended.</summary>
        public event Action<WorldEvent>? Ended;

        /// <summary>An assertion is false.</summary>
        public event Action<WorldEvent>? AssertionFailed;

        /// <summary>An <c>end</c> became true.</summary>
        public event Action<WorldEvent>? EndReached;

        /// <summary>Something went wrong, and the game goes on.</summary>
        public event Action<WorldEvent>? Faulted;

        /// <summary>A load or a reset has brought another game: make all entities and labels anew.</summary>
        public event Action? Replaced;

        /// <summary>A restore or muting has hidden events, or <see cref="DroppedEvents"/> has risen.</summary>
        public event Action? EventsLost;

        /// <summary>Raised within the call, for what must not be wrong until the next poll. Handlers only take note.</summary>
        internal event Action<Rewrite>? Rewritten;

        /// <summary>Raised once, by the next poll outside a transaction.</summary>
        internal event Action? NextPoll;

        /// <summary>
        /// How many events a full queue has left out since the last start, reset, restore or load: acts, faults, false
        /// assertions, and both events of an instance that began and ended between two polls.
        /// </summary>
        public ulong DroppedEvents
        {
            get
            {
                using var world = owner.Lease();
                ulong count;
                Check(Native.mm_world_dropped_events(world.Raw, &count));
                return count;
            }
        }

        /// <summary>Every kind of fault since they were cleared. Neither a full queue nor muting hides these.</summary>
        public Faults Faults
        {
            get
            {
                using var world = owner.Lease();
                uint faults;
                Check(Native.mm_world_faults(world.Raw, &faults));
                return (Faults)faults;
            }
        }

        /// <summary>While this is true no events are queued, as suits frames that are being replayed.</summary>
        public bool Muted
        {
            get => muted;
            set
            {
                using var world = owner.Lease();
                Check(Native.mm_world_mute_events(world.Raw, value ? 1u : 0u));
                (muted, unheard) = (value, unheard || muted);
            }
        }

        /// <summary>Forgets the faults so far.</summary>
        public void ClearFaults()
        {
            using var world = owner.Lease();
            Check(Native.mm_world_clear_faults(world.Raw));
        }

        /// <summary>Reports from now on when a value changes and when its node acts. A member is watched in every instance.</summary>
        public void Watch(Node node)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_watch(world.Raw, node.Handle), node);
        }

        /// <summary>Stops watching.</summary>
        public void Unwatch(Node node)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_unwatch(world.Raw, node.Handle));
        }

        /// <summary>
        /// Raises the events that wait, oldest first; no other call raises any. A handler may act on the world, or
        /// dispose it. If a handler throws, the later events keep waiting.
        /// </summary>
        public void Poll()
        {
            while (RaiseNext() && !owner.IsClosed) { }
        }

        private bool RaiseNext()
        {
            if (InTransaction) return false;
            if (NextPoll is { } waiting)
            {
                NextPoll = null;
                waiting();
                return true;
            }
            if (replaced)
            {
                replaced = false;
                Replaced?.Invoke();
                return true;
            }
            if (TakeEvent(out mm_event next))
            {
                HandlersOf(next.kind)?.Invoke(new WorldEvent(next));
                return true;
            }
            ulong dropped = DroppedEvents;
            if (!unheard && dropped == droppedAtLastPoll) return false;
            (unheard, droppedAtLastPoll) = (false, dropped);
            EventsLost?.Invoke();
            return true;
        }

        // One at a time, so that none is left over from before a handler's load or restore.
        private bool TakeEvent(out mm_event next)
        {
            using var world = owner.Lease();
            mm_event taken = default;
            uint count;
            Check(Native.mm_world_poll_events(world.Raw, &taken, 1, (uint)sizeof(mm_event), &count));
            next = taken;
            return count > 0;
        }

        private Action<WorldEvent>? HandlersOf(uint kind) => kind switch
        {
            Native.MM_EVENT_CHANGED => Changed,
            Native.MM_EVENT_ACTED => Acted,
            Native.MM_EVENT_BEGAN => Began,
            Native.MM_EVENT_ENDED => Ended,
            Native.MM_EVENT_ASSERTION_FAILED => AssertionFailed,
            Native.MM_EVENT_END_REACHED => EndReached,
            Native.MM_EVENT_FAULT => Faulted,
            _ => null,
        };
    }
}
