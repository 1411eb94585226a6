using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>Runs a model at a fixed rate, and raises its events every frame.</summary>
    [AddComponentMenu("Micromach/Economy")]
    public sealed class Economy : MonoBehaviour
    {
        /// <summary>What it runs. To change it during play, call <see cref="Reload"/>.</summary>
        public ModelAsset model;

        /// <summary>In game time. At 0, only your own calls of <see cref="World.Step"/> step it.</summary>
        [Min(0)] public float stepsPerSecond = 10;

        /// <summary>What all randomness depends on.</summary>
        public long seed;

        /// <summary>How competition for resources and room is settled.</summary>
        public Policy policy;

        /// <summary>Gets the message of an <c>end</c> that has become true.</summary>
        public TextEvent onEnd = new TextEvent();

        /// <summary>Gets what the console gets: errors in the model, what a reload changed, and faults.</summary>
        public TextEvent onMessage = new TextEvent();

        private World world;
        private double stepsDue;

        // After scripts are recompiled in play mode, Unity would bring this back without the world.
        [NonSerialized] private bool hasTriedToStart;
        [NonSerialized] private Faults loggedFaults;

        /// <summary>The running world, started on first use. It is null until the model compiles.</summary>
        public World World
        {
            get
            {
                if (!hasTriedToStart && Application.isPlaying) Reload(model);
                return world;
            }
        }

        /// <summary>Goes on under another model. If that has errors, they are shown and nothing changes.</summary>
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
                using Model compiled = asset.Compile();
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

        private void Begin(Model compiled)
        {
            world = new World(compiled, unchecked((ulong)seed), policy);
            world.EndReached += it => onEnd.Invoke(world.Model.MessageOf(it.Node));
            world.AssertionFailed += it => LogOnce(Faults.Assertion, it);
            world.Faulted += it => LogOnce(it.Faults, it);
        }

        private void Update()
        {
            if (World == null) return;
            // Unity caps deltaTime, so a long frame cannot ask for ever more steps.
            for (stepsDue += (double)Time.deltaTime * stepsPerSecond; stepsDue >= 1; stepsDue--)
            {
                world?.Step();
                world?.Poll();
            }
            world?.Poll();
        }

        private void OnDestroy()
        {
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
