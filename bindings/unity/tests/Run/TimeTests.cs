using System;
using UnityEditor;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>How an economy turns time into steps. Each test runs at 4 steps a second, as quarters are exact.</summary>
    internal static class TimeTests
    {
        private const string Mine = "auto source mine   pool gold   mine --> gold";

        // Its rate changes in every step, so it cannot be skipped.
        private const string Bank = "real pool savings at 100   auto source bank   bank -savings / 1e6-> savings";

        public static void NoTimeIsLostToAHitchTheBackgroundOrSleep()
        {
            Action[] absences =
            {
                () => StandIn.Pass(3600),
                () => StandIn.Pass(3600, isAsleep: true),
                () => StandIn.Background(3600),
                () => StandIn.Background(3600, isAsleep: true),
            };
            foreach (Action absence in absences)
            {
                Economy economy = Start(Mine);
                long caughtUp = 0;
                economy.onCaughtUp.AddListener(steps => caughtUp += steps);
                absence();
                Equal(StepsAfter(economy, 0.375f), 14_401);
                True(caughtUp >= 14_398 && economy.World.Get("gold") == 14_401);
            }
        }

        public static void CatchingUpKeepsToItsBudgetAndReachesTheStateOfStepping()
        {
            Economy economy = Start(Bank);
            using World stepped = economy.World.Clone();
            economy.workBudget = 100;
            StandIn.Background(500, isAsleep: true);
            int frames = 0;
            do
            {
                True(StepsAfter(economy, 0) is > 0 and <= 100);
                frames++;
            } while (economy.StepsBehind > 0);
            for (int step = 0; step < 2000; step++) stepped.Step();
            True(frames >= 20 && economy.World.Hash == stepped.Hash);
        }

        public static void AStepThatCostsMoreThanTheBudgetIsStillCaughtUp()
        {
            Economy economy = Run("Camp { pool xp   auto source drill   drill -2 dice-> xp }   pool camps of Camp at 20");
            (economy.workBudget, economy.StepsBehind) = (5, 3);
            for (int frame = 0; frame < 9; frame++) StandIn.Frame();
            Equal((economy.StepsBehind, economy.World.StepNumber), (0UL, 3UL));
        }

        public static void DroppingTimeIsAnOption()
        {
            Economy economy = Start(Mine);
            economy.dropMissedTime = true;
            StandIn.Background(3600);
            Equal(StepsAfter(economy, 0.25f), 1);
            economy.dropMissedTime = false;
            Equal(StepsAfter(economy, 0.25f), 1);
        }

        public static void TheTimeScaleHoldsForMissedTime()
        {
            Economy economy = Start(Mine);
            Time.timeScale = 2;
            StandIn.Frame();
            StandIn.Background(100, isAsleep: true);
            Equal(StepsAfter(economy, 0.25f), 802);

            // The game pauses as it leaves, and later goes on as it returns.
            Time.timeScale = 0;
            StandIn.Background(100, isAsleep: true);
            Equal(StepsAfter(economy, 0.25f), 0);
            StandIn.Background(100, isAsleep: true);
            Time.timeScale = 1;
            Equal(StepsAfter(economy, 0), 0);

            (Time.timeScale, economy.StepsBehind) = (0, 50);
            Equal(StepsAfter(economy, 0.25f), 0);
            Time.timeScale = 1;
            Equal(StepsAfter(economy, 0), 50);
        }

        public static void AStoppedEconomyEarnsNothing()
        {
            Economy economy = Start(Mine);
            Action<bool>[] switches =
            {
                stop => economy.enabled = !stop,
                stop => economy.gameObject.SetActive(!stop),
                stop => economy.stepsPerSecond = stop ? 0 : 4,
                stop => economy.stepsPerSecond = stop ? float.NaN : 4,
                stop => Time.captureDeltaTime = stop ? 1e-6f : 0,
            };
            foreach (Action<bool> stop in switches)
            {
                stop(true);
                StandIn.Background(100, isAsleep: true);
                Equal(StepsAfter(economy, 0), 0);
                stop(false);
                Equal(StepsAfter(economy, 0.25f), 1);
            }
        }

        public static void TheEditorsPauseEarnsNothing()
        {
            // Play starts with the button down, and the designer steps through frames.
            EditorApplication.isPaused = true;
            Domain.Reload();
            Economy economy = Start(Mine);
            StandIn.Pass(100);
            Equal(StepsAfter(economy, 0), 1);

            EditorApplication.isPaused = false;
            StandIn.Frame();
            EditorApplication.isPaused = true;
            StandIn.Pass(100);
            EditorApplication.isPaused = false;
            Equal(StepsAfter(economy, 0), 1);
            StandIn.Pass(100);
            Equal(StepsAfter(economy, 0), 400);
        }

        public static void FastAndSlowFramesAddUpToTheTimeThatPassed()
        {
            Economy economy = Start(Mine);
            var (random, eighths) = (new System.Random(1), 0);
            for (int frame = 0; frame < 2000; frame++)
            {
                int length = random.Next(10) == 0 ? random.Next(80) : random.Next(3);
                eighths += length;
                StandIn.Frame(length / 8f);
                // Less than a step of the frames' time may be left over, and less than one of the missed time.
                True(eighths / 2 - economy.World.Get("gold") is 0 or 1);
            }
        }

        public static void AClockThatIsSetBackTakesNothingAndHoldsNothingUp()
        {
            Economy economy = Start(Mine);
            StandIn.WallClock -= TimeSpan.FromDays(1);
            Equal(StepsAfter(economy, 0.25f), 1);
            StandIn.Background(100);
            StandIn.WallClock -= TimeSpan.FromDays(1);
            Equal(StepsAfter(economy, 0.125f), 400);
            StandIn.Background(100, isAsleep: true);
            Equal(StepsAfter(economy, 0.25f), 401);
            Throws<ArgumentOutOfRangeException>(() => economy.StepsBehind = unchecked((ulong)-5));
        }

        public static void MissedTimeStaysWithItsGame()
        {
            Economy economy = Start(Mine + "   end rich : gold == 1000 \"Rich\"");
            byte[] save = economy.World.Save();
            StandIn.Background(1000, isAsleep: true);
            Equal((StepsAfter(economy, 0), economy.StepsBehind), (1000L, 0ul));

            economy.StepsBehind = 500;
            StandIn.Background(1000, isAsleep: true);
            economy.World.Load(save);
            economy.StepsBehind += 7;
            Equal(StepsAfter(economy, 0), 7);
        }

        public static void StepsWaitForAnOpenTransaction()
        {
            Economy economy = Start(Mine);
            using (economy.World.Begin()) Equal(StepsAfter(economy, 0.25f) + StepsAfter(economy, 0.25f), 0);
            Equal(StepsAfter(economy, 0.25f), 3);
        }

        public static void TheTimeUntilAFiringCountsDown()
        {
            Economy economy = Start(Mine + "   user action buy(n in 1..9) { gold -10 * n-> drain }");
            Argument[] two = { 2 };
            Equal((economy.SecondsUntil("buy", 5, arguments: two), economy.SecondsUntil("buy", 4.5, arguments: two)), (5.0, null));
            StandIn.Frame(0.125f);
            Equal(economy.SecondsUntil("buy", double.PositiveInfinity, arguments: two), 4.875);
            economy.World.Set("gold", 20);
            Equal(economy.SecondsUntil("buy", 0, arguments: two), 0);
            Throws<ArgumentOutOfRangeException>(() => economy.SecondsUntil("buy", -1));
        }

        private static Economy Start(string text)
        {
            Economy economy = Run(text);
            economy.stepsPerSecond = 4;
            StandIn.Frame();
            return economy;
        }

        private static long StepsAfter(Economy economy, float seconds)
        {
            ulong before = economy.World.StepNumber;
            StandIn.Frame(seconds);
            return (long)(economy.World.StepNumber - before);
        }
    }
}
