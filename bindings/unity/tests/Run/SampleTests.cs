using System;
using System.IO;
using System.Linq;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>The sample, from its own files.</summary>
    internal static class SampleTests
    {
        private const string Wares = "Shop/wares.csv";

        public static void TheSampleIsPlayed()
        {
            string text = File.ReadAllText(TowerDefencePath);
            World world = StartSample().World;
            Press("Load");
            Contains(Screen, "tower_defence.save");
            Press("Buy");
            Press("Buy");
            Contains(Screen, "Gold 10 ");
            Contains(Screen, "grey [Buy a tower for 63 (`gold` lacks 53)]");
            Equal(Count("Cube"), 2);

            for (int frame = 0; frame < 20; frame++) StandIn.Frame(0.25f);
            True(world.StepNumber == 50 && Count("Sphere") > 0 && Count("Sphere") == world.Get("creeps"));
            Press("Save");
            Press("Sell");
            Equal(Count("Cube"), 1);
            Press("Restart");
            Equal(Count("Cube") + Count("Sphere"), 0);
            Press("Load");
            True(Count("Cube") == 2 && Count("Sphere") == world.Get("creeps"));
            Contains(Screen, "Gold 10 ");

            Import(text + "\ngolf --> gold");
            StandIn.Frame(0.25f);
            Contains(Screen, "golf");
            Contains(StandIn.Console[0], $"error: {Asset}:");
            Equal(world.StepNumber, 52ul);
            Import(text.Replace("ceil(40 ", "ceil(4 ", StringComparison.Ordinal));
            StandIn.Frame();
            Contains(Screen, "\n[Buy a tower for 7]");

            for (int frame = 0; frame < 2000 && world.End.IsNone; frame++) StandIn.Frame(0.25f);
            Contains(Screen, "The creeps broke through");
            StandIn.StopPlaying();
            Throws<ObjectDisposedException>(world.Step);
        }

        public static void TheShopShowsPricesBuyMaxIncomeAndWaits()
        {
            World world = StartSample().World;
            Contains(Screen, "[farm for 15 gold]\n[max farm: 5 for 93 gold]\n[market for 70 gold]\n[max market: 1 for 70 gold]\n");
            Contains(Screen, "grey [mint for 320 gold (not affordable soon)]");
            Press("max farm");
            Equal((world.Get("owned.farm"), world.Get("gold")), (5L, 7L));
            Contains(Screen, "grey [farm for 25 gold (affordable in 0:04)]");

            // Frames of 3 steps fall across the seconds.
            Frames(4, 0.3f);
            for (int frame = 0; frame < 9; frame++)
            {
                Contains(Screen, "Income +5 a second");
                StandIn.Frame(0.3f);
            }
            Frames(1, 0.15f);
            Contains(Screen, "\n[farm for 25 gold]");

            StandIn.Background(5, isAsleep: true);
            Frames(1, 0);
            Contains(Screen, "Income +5 a second    Earned 25 in the 5 seconds away");
        }

        public static void ANewRowOfTheTableIsOnSale()
        {
            World world = StartSample().World;
            Import(File.ReadAllText($"{SampleFolder}/{Wares}") + "Well,40,50%,9\n", $"Assets/Resources/{Wares}");
            StandIn.Frame();
            Contains(Screen, "[well for 40 gold]\n[max well: 2 for 100 gold]");
            Press("well");
            Frames(5, 0.25f);
            Equal((world.Get("owned.well"), Errors), (1L, ""));
            Contains(Screen, "Income +9 a second");
        }

        private static void Frames(int count, float seconds)
        {
            for (int frame = 0; frame < count; frame++) StandIn.Frame(seconds);
        }

        private static Economy StartSample()
        {
            GameObject game = Play(File.ReadAllText(TowerDefencePath));
            foreach (string file in new[] { Wares, "Shop/Shop.mmach" }) Import(File.ReadAllText($"{SampleFolder}/{file}"), $"Assets/Resources/{file}");
            game.AddComponent<Samples.TowerDefence>();
            Frames(2, 0);
            return Resources.FindObjectsOfTypeAll<Economy>().Single();
        }
    }
}
