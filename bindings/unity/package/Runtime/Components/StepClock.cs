using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>Turns time into steps: those of the time that Unity gives each frame, and those of the time that it leaves out.</summary>
    internal sealed class StepClock
    {
        // The wall clock is coarse and gets corrected, so it counts only where it is this many seconds ahead.
        private const double ShortestSleep = 1;

        // The library takes anything greater for a negative number.
        private const ulong MostBehind = long.MaxValue;

        // There may be no frame while it is on, so its changes are counted.
        private static (bool IsOn, int Changes) editorPause;

        private (double Real, DateTime Wall, float Scale, int PauseChanges)? last;
        private double due;
        private ulong behind;

        // In steps. It is below 0 where `deltaTime` tells of a slow frame that has been counted already.
        private double missed;

        /// <summary>The steps that are left to catch up.</summary>
        public ulong Behind { get => behind; set => behind = Math.Min(value, MostBehind); }

        /// <summary>How many steps of time have passed that the world has not taken, with their fraction.</summary>
        public double Owed => behind + due;

        /// <summary>Tells every clock of the editor's pause button.</summary>
        public static void SetPausedByEditor(bool isOn) => editorPause = (isOn, editorPause.Changes + 1);

        /// <summary>The time from the last tick to the next will not count as missed.</summary>
        public void Interrupt() => last = null;

        /// <summary>Counts a frame.</summary>
        public void Tick(float stepsPerSecond, bool countsMissedTime)
        {
            due += (double)Time.deltaTime * stepsPerSecond;
            // A game that is being recorded has no real time.
            if (!countsMissedTime || editorPause.IsOn || Time.captureDeltaTime > 0)
            {
                Interrupt();
                return;
            }
            missed += MissedSeconds() * stepsPerSecond;
            if (missed < 1) return;
            Behind += (ulong)Math.Min(missed, MostBehind);
            (due, missed) = (due + missed % 1, 0);
        }

        /// <summary>Takes one of the frame's own steps, if any is left.</summary>
        public bool TakeStep()
        {
            if (due < 1) return false;
            due--;
            return true;
        }

        // `deltaTime` stops at `maximumDeltaTime`. Unity's real time goes on in the background, but it is the system's timer, which
        // may stand still while the device sleeps. Only the wall clock tells of that, as a laptop's lid sends no `OnApplicationPause`.
        private double MissedSeconds()
        {
            var now = (Real: Time.realtimeSinceStartupAsDouble, Wall: Economy.UtcNow(), Scale: Time.timeScale, PauseChanges: editorPause.Changes);
            var before = last;
            last = now;
            if (before is not { } then || then.PauseChanges != now.PauseChanges) return 0;
            double real = now.Real - then.Real, wall = (now.Wall - then.Wall).TotalSeconds;
            // A game may pause as it leaves or go on as it returns, and either way it was paused meanwhile.
            return (wall > real + ShortestSleep ? wall : real) * Math.Min(then.Scale, now.Scale) - Time.deltaTime;
        }
    }
}
