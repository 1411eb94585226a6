using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>Runs a model at a fixed rate, and raises its events every frame.</summary>
    [AddComponentMenu("Micromach/Economy")]
    public sealed class Economy : MonoBehaviour, IKeepsPlayState
    {
        /// <summary>What it runs. To change it during play, call <see cref="Reload"/>.</summary>
        public ModelAsset model;

        /// <summary>In game time. At 0, only your own calls of <see cref="World.Step"/> step it.</summary>
        [Min(0)] public float stepsPerSecond = 10;

        /// <summary>Lets go the time that Unity leaves out of <c>deltaTime</c>: in a long frame, in the background and in sleep.</summary>
        public bool dropMissedTime;

        /// <summary>The most work of catching up in a frame, and of one <see cref="SecondsUntil"/>, as <see cref="World.Advance"/> counts it.</summary>
        [Min(1)] public int workBudget = 10_000;

        /// <summary>What all randomness depends on.</summary>
        public long seed;

        /// <summary>How competition for resources and room is settled.</summary>
        public Policy policy;

        /// <summary>The pools to keep totals for. After changing it during play, call <see cref="Reload"/>.</summary>
        public string[] totals = Array.Empty<string>();

        /// <summary>Other numbers for the model. To change them during play, call <see cref="SetOverrides"/>.</summary>
        public Override[] overrides = Array.Empty<Override>();

        /// <summary>Gets the number of steps that were missed, once they have all been taken.</summary>
        public ValueEvent onCaughtUp = new ValueEvent();

        /// <summary>Gets the message of an <c>end</c> that has become true.</summary>
        public TextEvent onEnd = new TextEvent();

        /// <summary>Gets what the console gets: errors in the model, what a reload changed, and faults.</summary>
        public TextEvent onMessage = new TextEvent();

        internal static readonly Func<DateTime> DeviceClock = () => DateTime.UtcNow;

        private StepClock clock = new StepClock();
        private World world;
        private Attachments attachments;
        private long caughtUp;

        // After scripts are recompiled in play mode, Unity would bring this back without the world.
        [NonSerialized] private bool hasTriedToStart;
        [NonSerialized] private Faults loggedFaults;

        /// <summary>Raised after each step that it takes, and after each frame's share of catching up.</summary>
        public event Action Stepped;

        /// <summary>The clock that tells every economy how long the device slept. Give it a server's time if players may set theirs forward.</summary>
        public static Func<DateTime> UtcNow { get; set; } = DeviceClock;

        /// <summary>The steps that are left to catch up. A load or reset clears them; add those of the time since the save after that.</summary>
        public ulong StepsBehind
        {
            get => clock.Behind;
            set => clock.Behind = value <= long.MaxValue ? value : throw new ArgumentOutOfRangeException(nameof(value), $"the number of steps is negative: {(long)value}");
        }

        /// <summary>The running world, started on first use. It is null until the model compiles.</summary>
        public World World
        {
            get
            {
                if (!hasTriedToStart && Application.isPlaying) Reload(model);
                return world;
            }
        }

        internal Attachments Attachments => attachments ??= new Attachments(this);

        // An undo would take back the steps too, so they wait for the end of a transaction.
        private bool CanStep => world is { InTransaction: false };

        private ulong Work => (ulong)Math.Max(1, workBudget);

        /// <summary>Goes on under another model, with <see cref="overrides"/> and <see cref="totals"/>. If there are errors, they are shown and nothing changes.</summary>
        /// <returns>Whether the model now runs.</returns>
        public bool Reload(ModelAsset asset)
        {
            hasTriedToStart = true;
            if (asset == null)
            {
                Fail($"The economy \"{name}\" has no model. Give it a .mmach file.");
                return false;
            }
            try
            {
                using Model written = asset.Compile();
                using Model tuned = overrides is { Length: > 0 } ? written.WithOverrides(overrides) : null;
                using Model counting = totals is { Length: > 0 } ? (tuned ?? written).WithTotals(Array.ConvertAll(totals, it => new Node(it ?? ""))) : null;
                Model compiled = counting ?? tuned ?? written;
                if (world == null) Begin(compiled);
                else Tell(string.Join("\n", "Reloaded", string.Join("\n", world.Reload(compiled))).TrimEnd());
                (model, loggedFaults) = (asset, Faults.None);
                return true;
            }
            catch (MicromachException error)
            {
                Fail(error.Message);
                return false;
            }
        }

        /// <summary>Goes on with these overrides in place of the last. If one is refused, that is shown and nothing changes.</summary>
        /// <returns>Whether they are now in force.</returns>
        public bool SetOverrides(params Override[] next)
        {
            var before = (overrides, hasTriedToStart);
            overrides = (Override[])(next ?? throw new ArgumentNullException(nameof(next))).Clone();
            if (Reload(model)) return true;
            (overrides, hasTriedToStart) = before;
            return false;
        }

        /// <summary>The game time until a <c>user</c> node could be fired, if the player did nothing.</summary>
        /// <returns>Null if that is not within <paramref name="within"/> seconds, or not found within <see cref="workBudget"/>.</returns>
        public double? SecondsUntil(Node node, double within, Instance instance = default, ReadOnlySpan<Argument> arguments = default)
        {
            if (!(within >= 0)) throw new ArgumentOutOfRangeException(nameof(within), $"{within} is not a length of time");
            double steps = stepsPerSecond > 0 ? within * stepsPerSecond + clock.Owed : 0;
            Wait wait = Started().StepsUntil(node, (ulong)Math.Min(steps, long.MaxValue / 2), Work, instance, arguments);
            if (!wait.IsFound) return null;
            return wait.Steps > clock.Owed ? (wait.Steps - clock.Owed) / stepsPerSecond : 0;
        }

        /// <summary>
        /// Ties an object to the instance that has its id, or else to a new one with these first values. The object gets an
        /// <see cref="InstanceAttachment"/> and an <see cref="EconomyEntity"/>, and is never destroyed by the package.
        /// </summary>
        /// <exception cref="ArgumentException">The id is empty, or is another active object's, or the object is a spawner's.</exception>
        /// <exception cref="MicromachException">The instance cannot begin.</exception>
        public Instance Attach(GameObject target, Node pool, string id, ReadOnlySpan<FirstValue> firstValues = default)
        {
            if (target == null) throw new ArgumentNullException(nameof(target));
            Started();
            return Attachments.Attach(target, pool, id, firstValues);
        }

        /// <summary>The object that an instance is attached to, or null.</summary>
        public GameObject ObjectOf(Instance instance) => Attachments.ObjectOf(instance);

        void IKeepsPlayState.ForgetPlay()
        {
            world?.Dispose();
            (world, attachments, clock, Stepped) = (null, null, new StepClock(), null);
            (caughtUp, hasTriedToStart, loggedFaults) = (0, false, Faults.None);
            onCaughtUp.RemoveAllListeners();
            onEnd.RemoveAllListeners();
            onMessage.RemoveAllListeners();
        }

        private World Started() => World ?? throw new InvalidOperationException($"The economy \"{name}\" is not running.");

        private void Begin(Model compiled)
        {
            world = new World(compiled, unchecked((ulong)seed), policy);
            world.EndReached += it => onEnd.Invoke(world.Model.MessageOf(it.Node));
            world.AssertionFailed += it => LogOnce(Faults.Assertion, it);
            world.Faulted += it => LogOnce(it.Faults, it);
            world.Rewritten += OnRewritten;
            Attachments.Follow(world);
        }

        private void OnRewritten(Rewrite rewrite)
        {
            if (rewrite is not (Rewrite.Load or Rewrite.Reset)) return;
            // The time was missed in another game.
            clock.Interrupt();
            (clock.Behind, caughtUp) = (0, 0);
        }

        private void OnEnable() => clock.Interrupt();

        private void Update()
        {
            if (World == null) return;
            bool isRunning = stepsPerSecond > 0 && Time.timeScale > 0;
            clock.Tick(stepsPerSecond > 0 ? stepsPerSecond : 0, !dropMissedTime);
            if (isRunning && CanStep && clock.Behind > 0) CatchUp();
            // Unity caps deltaTime, so a long frame cannot ask for ever more of these.
            while (clock.TakeStep())
            {
                if (!CanStep)
                {
                    clock.Behind++;
                    continue;
                }
                world.Step();
                AfterStepping();
            }
            world?.Poll();
            Attachments.Visit();
        }

        private void CatchUp()
        {
            ulong done = world.Advance(clock.Behind, Work);
            (clock.Behind, caughtUp) = (world.End.IsNone ? clock.Behind - done : 0, caughtUp + (long)done);
            AfterStepping();
            if (clock.Behind > 0 || caughtUp == 0) return;
            long steps = caughtUp;
            caughtUp = 0;
            onCaughtUp.Invoke(steps);
        }

        private void AfterStepping()
        {
            world.Poll();
            if (world != null) Stepped?.Invoke();
        }

        private void OnDestroy()
        {
            Attachments.Follow(null);
            world?.Dispose();
            (world, hasTriedToStart) = (null, true);
        }

        // A fault tends to come again in every step.
        private void LogOnce(Faults faults, WorldEvent it)
        {
            if ((faults & ~loggedFaults) == 0) return;
            loggedFaults |= faults;
            string message = world.Model.MessageOf(it.Node, it.Nth);
            Fail($"{faults} fault at `{world.Model.PathOf(it.Node)}` in step {it.Step}. {message}".TrimEnd());
        }

        private void Tell(string message)
        {
            Debug.Log(message, this);
            onMessage.Invoke(message);
        }

        private void Fail(string message)
        {
            Debug.LogError(message, this);
            onMessage.Invoke(message);
        }
    }
}
