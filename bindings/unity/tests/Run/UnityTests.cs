using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEditor.AssetImporters;
using UnityEngine;
using static Micromach.Tests.Check;

namespace Micromach.Tests
{
    /// <summary>The components, the editor's scripts and the sample, under a stand-in for Unity.</summary>
    internal static class UnityTests
    {
        private const string Asset = "Assets/Resources/TowerDefence.mmach";

        private static string Screen => StandIn.Screen.ToString();

        public static void TheSampleIsPlayed()
        {
            string text = File.ReadAllText(TowerDefencePath);
            Play(text).AddComponent<Samples.TowerDefence>();
            Press("Load");
            Contains(Screen, "tower_defence.save");
            Press("Buy");
            Press("Buy");
            Contains(Screen, "Gold 10 ");
            Contains(Screen, "grey [Buy a tower for 63 (`gold` lacks 53)]");
            Equal(Count("Cube"), 2);

            for (int frame = 0; frame < 20; frame++) StandIn.Frame(0.25f);
            World world = Resources.FindObjectsOfTypeAll<Economy>().Single().World;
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

        private static bool IsError(string line) => line.StartsWith("error", StringComparison.Ordinal);

        private static Type EditorType(string name) => Type.GetType($"Micromach.{name}, Micromach.Editor", true);

        private static int Count(string prefab) => Resources.FindObjectsOfTypeAll<GameObject>().Count(it => it.name == prefab + "(Clone)");

        // Saves a file, and imports it and what depends on it.
        private static void Import(string text, string path = Asset)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            File.WriteAllText(path, text);
            string[] imported = StandIn.Dependencies.Where(it => it.Source == path).Select(it => it.Asset).Prepend(path).ToArray();
            foreach (string model in imported.Where(it => Path.GetExtension(it) == ".mmach"))
            {
                StandIn.Dependencies.RemoveWhere(it => it.Asset == model);
                ((ScriptedImporter)Activator.CreateInstance(EditorType("EconomyImporter"))).OnImportAsset(new AssetImportContext(model));
            }
            string[] none = Array.Empty<string>();
            foreach (string postprocessor in new[] { "ImportReport", "HotReload" })
            {
                EditorType(postprocessor).GetMethod("OnPostprocessAllAssets", BindingFlags.Static | BindingFlags.NonPublic)
                    .Invoke(null, new object[] { imported, none, none, none });
            }
        }

        private static GameObject Play(string text)
        {
            StandIn.StopPlaying();
            Import(text);
            StandIn.Console.Clear();
            StandIn.IsPlaying = true;
            return new GameObject();
        }

        private static Economy Run(string text)
        {
            var economy = Play(text).AddComponent<Economy>();
            economy.model = Resources.Load<ModelAsset>("TowerDefence");
            return economy;
        }

        private static void Press(string button)
        {
            StandIn.Click = button;
            StandIn.Frame();
            StandIn.Frame();
        }
    }
}
