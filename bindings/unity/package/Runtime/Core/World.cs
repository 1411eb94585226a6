using System;

namespace Micromach
{
    /// <summary>
    /// A running economy, which one thread uses at a time. A call that fails throws a
    /// <see cref="MicromachException"/>. One that gives no string, array or list makes no garbage.
    /// A negative number that was cast to an unsigned count is refused.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        private readonly WorldOwner owner;

        /// <summary>Starts a world. The events of its first state are waiting for <see cref="Poll"/>.</summary>
        /// <param name="model">What it runs. The world does not need it to stay undisposed.</param>
        /// <param name="seed">What all randomness depends on.</param>
        /// <param name="policy">How competition is settled.</param>
        /// <param name="eventCapacity">How many events are queued before they are summed up; by default 1,024.</param>
        /// <param name="memoryBudget">The most that the state may take, in bytes; by default 1 GiB.</param>
        public World(Model model, ulong seed = 0, Policy policy = Policy.Fair, uint? eventCapacity = null, ulong? memoryBudget = null)
        {
            using var program = (model ?? throw new ArgumentNullException(nameof(model))).Owner.Lease();
            mm_options options = default;
            _ = Native.mm_options_init(&options, (uint)sizeof(mm_options));
            (options.seed, options.policy) = (seed, (uint)policy);
            options.event_capacity = eventCapacity ?? options.event_capacity;
            options.memory_budget = memoryBudget ?? options.memory_budget;

            mm_world* world = null;
            mm_report* made = null;
            int status = Native.mm_world_new(program.Raw, &options, &world, &made);
            using var report = new Report(made);
            report.ThrowUnlessOk(status);
            (owner, Model) = (new WorldOwner(world), model.Share());
        }

        private World(WorldOwner owner, Model model) => (this.owner, Model) = (owner, model);

        /// <summary>The model that it runs. The world disposes it when it is reloaded or disposed.</summary>
        public Model Model { get; private set; }

        /// <summary>How many steps have been taken.</summary>
        public ulong StepNumber
        {
            get
            {
                using var world = owner.Lease();
                ulong number;
                Check(Native.mm_world_step_number(world.Raw, &number));
                return number;
            }
        }

        /// <summary>Whether it runs the code that <see cref="Model.UseNative"/> was given, and not the interpreter.</summary>
        public bool IsNative
        {
            get
            {
                using var world = owner.Lease();
                uint isNative;
                Check(Native.mm_world_is_native(world.Raw, &isNative));
                return isNative != 0;
            }
        }

        /// <summary>The <c>end</c> that is true, or none while play goes on.</summary>
        public Node End
        {
            get
            {
                using var world = owner.Lease();
                ulong end;
                Check(Native.mm_world_ended(world.Raw, &end));
                return new Node(end);
            }
        }

        /// <summary>The seed in force. A load brings that of its save.</summary>
        public ulong Seed => Options().seed;

        /// <summary>The policy in force. A load brings that of its save.</summary>
        public Policy Policy => (Policy)Options().policy;

        /// <summary>The most that the state may take, in bytes. No load changes it.</summary>
        public ulong MemoryBudget => Options().memory_budget;

        /// <summary>Takes one step. While an <c>end</c> is true it does nothing.</summary>
        public void Step()
        {
            using var world = owner.Lease();
            Check(Native.mm_world_step(world.Raw));
        }

        /// <summary>
        /// Catches up, to the very state that stepping would give, and says how many steps have passed. It stops
        /// early at an <c>end</c> or once it has used <paramref name="work"/>: 1 for each step that is really taken,
        /// and 1 more for each live instance.
        /// </summary>
        public ulong Advance(ulong steps, ulong work = ulong.MaxValue)
        {
            using var world = owner.Lease();
            ulong done;
            Check(Native.mm_world_advance(world.Raw, steps, work, &done));
            return done;
        }

        /// <summary>An independent copy, with the same watches and waiting events, but no subscribers.</summary>
        public World Clone()
        {
            using var world = owner.Lease();
            mm_world* copy;
            Check(Native.mm_world_clone(world.Raw, &copy));
            return new World(new WorldOwner(copy), Model.Share()) { muted = muted };
        }

        /// <summary>Frees it. Later calls throw <see cref="ObjectDisposedException"/>.</summary>
        public void Dispose()
        {
            owner.Dispose();
            Model.Dispose();
        }

        private mm_options Options()
        {
            using var world = owner.Lease();
            mm_options options;
            Check(Native.mm_world_options(world.Raw, &options, (uint)sizeof(mm_options)));
            return options;
        }

        private void Check(int status, Node node = default)
        {
            if (status == Native.MM_OK) return;
            using var world = owner.Lease();
            // The library sees only the hash of a path that it does not know.
            throw new MicromachException((Status)status, status == Native.MM_ERROR_UNKNOWN_NODE && node.Path != null && Model.MembersOf(node).Length == 0
                ? $"the model has no `{node.Path}`"
                : Text.Of(Native.mm_world_error(world.Raw, null)));
        }

        private void CheckUnlessTooSmall(int status, Node node = default)
        {
            if (status != Native.MM_ERROR_BUFFER_TOO_SMALL) Check(status, node);
        }
    }
}
