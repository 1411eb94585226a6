using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>The components and the editor's scripts, under a stand-in for Unity.</summary>
    internal static class UnityTests
    {
        public static void APrefabsBindingsFollowItsOwnInstance()
        {
            Economy economy = Run(WorldTests.Forge);
            var (prefab, values) = (new GameObject { name = "Camp" }, new List<long>());
            prefab.SetActive(false);
            var binding = prefab.AddComponent<PoolBinding>();
            binding.path = "camps.xp";
            binding.onValue.AddListener(values.Add);
            var spawner = economy.gameObject.AddComponent<InstanceSpawner>();
            (spawner.path, spawner.prefab) = ("camps", prefab);
            StandIn.Frame();

            Instance first = economy.World.Spawn("camps"), second = economy.World.Spawn("camps");
            economy.World.Set("camps.xp", 5, second);
            StandIn.Frame();
            economy.World.Despawn(first);
            economy.World.Add("camps.xp", 1, second);
            StandIn.Frame();
            Equal((string.Join(" ", values), Count("Camp"), StandIn.Console.Count(IsError)), ("1 5 6", 1, 0));

            var inspector = (UnityEditor.Editor)Activator.CreateInstance(EditorType("EconomyInspector"));
            inspector.target = economy;
            inspector.OnInspectorGUI();
            Contains(Screen, "camps.xp: 6");
            Contains(Screen, "grey [smith: `gold` lacks 10]");
        }

        public static void MistakesAreLoggedOnceAndMendedByAReload()
        {
            Economy economy = Run("pool gold at");
            var (binding, label) = (economy.gameObject.AddComponent<PoolBinding>(), "");
            binding.path = "gems";
            binding.onText.AddListener(text => label = text);
            StandIn.Frame();
            True(economy.World == null);

            Import("pool gold  assert rich : gold > 0 \"Poor\"");
            StandIn.Console.Clear();
            for (int frame = 0; frame < 3; frame++) StandIn.Frame(0.25f);
            Equal(string.Join("|", StandIn.Console), "error: Assertion fault at `rich` in step 0. Poor|error: \"\": the model has no `gems`");
            Import("pool gems at 4");
            StandIn.Frame();
            Equal(label, "4");
        }

        public static void AModelCarriesAndFollowsTheFilesThatItUses()
        {
            Economy economy = Run("pool gold  use \"../Parts/shop.mmach\"");
            Import("table items = \"items.csv\"  let cost = items.ore.price + gold", "Assets/Parts/shop.mmach");
            Contains(StandIn.Console[0], "items.csv");
            StandIn.Console.Clear();
            Import("item,price\nore,2", "Assets/Parts/items.csv");
            Equal(economy.World.Get("cost"), 2);
            Import("item,price\nore,3", "Assets/Parts/items.csv");
            // The part does not compile alone, which is no error.
            Equal((economy.World.Get("cost"), StandIn.Console.Count(IsError)), (3L, 0));

            Directory.Delete("Assets/Parts", true);
            using Model built = economy.model.Compile();
            Equal(built.Fingerprint, economy.World.Model.Fingerprint);
        }

        public static void AModelDependsOnTheLibrary()
        {
            Import("pool gold");
            Equal(UnityEditor.AssetDatabase.CustomDependenciesOf(Asset), Library.Version);
        }

        public static void BindingsShowRealAmountsKeysAndTheWordsOfARequire()
        {
            Import(ActionTests.Items, "Assets/Resources/items.csv");
            Economy economy = Run(ActionTests.Shop);
            var labels = new Dictionary<string, string>();
            foreach (string path in new[] { "gold", "worth", "last" })
            {
                var label = economy.gameObject.AddComponent<PoolBinding>();
                label.path = path;
                label.onText.AddListener(text => labels[path] = text);
            }
            var button = economy.gameObject.AddComponent<FireBinding>();
            (button.path, button.arguments) = ("buy.rope", new long[] { 3 });
            button.onReason.AddListener(text => labels["why"] = text);
            string Shown()
            {
                StandIn.Frame();
                return string.Join("|", labels["gold"], labels["worth"], labels["last"], labels["why"]);
            }

            Equal(Shown(), "2.75|5|ore|");
            button.Fire();
            Equal(Shown(), "2|4|rope|");
            economy.World.SetBig("gold", new BigNumber(0.5));
            Equal(Shown(), "0.5|1|rope|Too dear");
            economy.World.SetBig("gold", new BigNumber(1.5, 400));
            Equal((Shown(), economy.World.Faults), ("1.5e400|3e400|rope|Too rich", Faults.None));

            var inspector = (UnityEditor.Editor)Activator.CreateInstance(EditorType("EconomyInspector"));
            inspector.target = economy;
            inspector.OnInspectorGUI();
            Contains(Screen, "last: rope\ngold: 1.5e400");
        }

        public static void TotalsAndOverridesSurviveHotReload()
        {
            const string mine = "let rate = 1   pool gold at (rate)   auto source mine   mine -rate-> gold";
            Economy economy = Run(mine);
            (economy.totals, economy.overrides) = (new[] { "gold" }, new[] { new Override("rate", 5) });
            long Income()
            {
                StandIn.Frame(0.25f);
                return economy.World.GetTotal("gold", Period.LastStep).Earned.Whole;
            }

            True(!economy.SetOverrides(new Override("early", 1)));
            Equal((economy.World.Get("gold"), Income()), (5L, 5L));
            Import(mine.Replace("-rate->", "-2 * rate->", StringComparison.Ordinal));
            Equal(Income(), 10);

            StandIn.Console.Clear();
            True(!economy.SetOverrides(new Override("rate", 7), new Override("rtae", 1)));
            Contains(Errors, "rtae");
            Import(mine);
            Equal(Income(), 5);
            True(economy.SetOverrides(new Override("rate", 7)));
            Equal(Income(), 7);

            Import(mine.Replace("rate", "pace", StringComparison.Ordinal));
            Contains(Errors, "`rate`");
            Import(mine.Replace("gold", "coins", StringComparison.Ordinal));
            Contains(Errors, "no `gold` to keep totals for");
            Equal(Income(), 7);
            Import(mine);
            True(economy.SetOverrides());
            Equal(Income(), 1);
        }

        public static void ATextReachesAListenerOfAnyKind()
        {
            Economy economy = Run(WorldTests.Forge);
            var (button, label, heard) = (Bind<FireBinding>(economy.gameObject, "smith"), Bind<PoolBinding>(economy.gameObject, "gold"), "");
            StandIn.WireInInspector(label.onText, text => heard += text);
            StandIn.Frame();
            // As a library for reactive code would add it.
            UnityEngine.Events.UnityEvent<string> general = button.onReason;
            general.AddListener(text => heard += $", {text}");
            StandIn.Frame();
            Equal(heard, "0, `gold` lacks 10");
        }
    }
}
