using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEditor;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>A second Play is like the first, with domain reload and scene reload each on or off.</summary>
    internal static class PlayModeTests
    {
        private const string Camps = @"
            auto source mine   pool gold   mine --> gold   user all drain spend   gold -100-> spend
            pool camps of Camp at 1   Camp { pool xp at 3 }   assert rich : gold > 0 ""Poor""";

        private static readonly string[] SampleFiles = { "TowerDefence.mmach", "Shop/wares.csv", "Shop/Shop.mmach" };

        public static void EveryComponentPlaysAgain() => PlaysAlike(SetUpCamps, heard =>
        {
            Economy economy = Resources.FindObjectsOfTypeAll<Economy>()[0];
            // The first frame's texts and values are those that the last Play ended with.
            StandIn.Frame();
            for (int frame = 0; frame < 3; frame++) StandIn.Frame(0.125f);
            heard.Add($"{Count("Camp")} copy of {economy.World.Get("camps")} camps, {economy.StepsBehind} behind");
            economy.World.Set("gold", 0);
            economy.World.Load(economy.World.Save());
            StandIn.Frame();
            economy.StepsBehind = 50;
        }, "awake at 0", "attached", "gold 0", "can fire False", "lacks 100", "spawned", "stepped to 3", "1 copy of 2 camps, 0 behind", "Poor", "no `gems`");

        public static void TheSamplePlaysAgain() => PlaysAlike(_ =>
        {
            foreach (string file in SampleFiles) Import(File.ReadAllText($"{SampleFolder}/{file}"), $"Assets/Resources/{file}");
            new GameObject().AddComponent<Samples.TowerDefence>();
        }, heard =>
        {
            for (int frame = 0; frame < 2; frame++)
            {
                StandIn.Frame();
                heard.Add(Screen);
            }
            Press("Buy");
            Press("Save");
            heard.Add(Screen);
        }, "Gold 100 ", "Saved", "Sell for");

        public static void AnEconomyThatWasNeverActiveFreesItsWorld()
        {
            Edit();
            Economy economy = AddEconomy(isActive: false);
            var play = new PlayMode(false, false);
            World world = economy.World;
            Stop(play);
            Throws<ObjectDisposedException>(world.Step);
        }

        public static void APauseDoesNotOutliveItsPlay()
        {
            Edit();
            Economy economy = AddEconomy();
            var play = new PlayMode(false, false);
            EditorApplication.isPaused = true;
            Stop(play);

            play = new PlayMode(false, false);
            Economy.UtcNow = () => StandIn.WallClock;
            StandIn.Frame();
            StandIn.Frame(10);
            True(economy.World.StepNumber >= 80);
            Stop(play);
        }

        // A new static variable needs a place in `PlayReset`, or a reason to have none.
        public static void TheStaticVariablesAreKnown() =>
            Equal(string.Join(" ", Domain.Variables.Select(it => it.Name).OrderBy(it => it, StringComparer.Ordinal)), "<UtcNow>k__BackingField editorPause");

        private static void PlaysAlike(Action<List<string>> setUp, Action<List<string>> script, params string[] expected)
        {
            string first = null;
            foreach (var (reloadsDomain, reloadsScene) in new[] { (true, true), (true, false), (false, true), (false, false) })
            {
                var heard = new List<string>();
                Edit();
                setUp(heard);
                for (int round = 0; round < 2; round++)
                {
                    heard.Clear();
                    StandIn.Console.Clear();
                    if (reloadsDomain) Domain.Reload();
                    True(Math.Abs((Economy.UtcNow() - DateTime.UtcNow).TotalHours) < 1);
                    Economy.UtcNow = () => StandIn.WallClock;
                    var play = new PlayMode(reloadsDomain, reloadsScene);
                    script(heard);
                    Stop(play);

                    string all = string.Join("\n", heard.Concat(StandIn.Console));
                    Equal(all, first ??= all);
                    foreach (string part in expected) Contains(all, part);
                    Equal(string.Join(" ", LeftOver()), "");
                }
            }
        }

        // The fields of the package's components that are not as new. This finds one that no test's play shows.
        private static IEnumerable<string> LeftOver() =>
            from script in Resources.FindObjectsOfTypeAll<MonoBehaviour>()
            where script.GetType().Assembly == typeof(Economy).Assembly
            let fresh = PlayMode.NewLike(script)
            from field in PlayMode.HiddenFields(script.GetType())
            where !AreAlike(field.GetValue(script), field.GetValue(fresh))
            select $"{script.GetType().Name}.{field.Name}";

        private static bool AreAlike(object kept, object fresh) => Equals(kept, fresh)
            || (kept is not (null or ValueType or Array or string) && fresh != null
                && kept.GetType().GetFields(BindingFlags.Instance | BindingFlags.NonPublic).All(it => Equals(it.GetValue(kept), it.GetValue(fresh))));

        private static void Edit()
        {
            StandIn.StopPlaying();
            StandIn.Dependencies.Clear();
            Domain.Reload();
            Import(Camps);
        }

        private static void Stop(PlayMode play)
        {
            play.Exit();
            EditorApplication.EnterEditMode();
        }

        private static Economy AddEconomy(bool isActive = true)
        {
            var economy = new GameObject().AddComponent<Economy>();
            economy.gameObject.SetActive(isActive);
            (economy.model, economy.stepsPerSecond) = (Resources.Load<ModelAsset>("TowerDefence"), 8);
            return economy;
        }

        private static void SetUpCamps(List<string> heard)
        {
            // It wakes before the economy, and its twin is destroyed after that.
            var early = new GameObject().AddComponent<Listener>();
            Economy economy = AddEconomy();
            var late = new GameObject().AddComponent<Listener>();
            (early.economy, early.heard, late.economy, late.heard) = (economy, heard, economy, heard);

            var (prefab, camp) = (new GameObject { name = "Camp" }, new GameObject());
            prefab.SetActive(false);
            Bind<InstanceSpawner>(economy.gameObject, "camps").prefab = prefab;
            StandIn.WireInInspector(Bind<PoolBinding>(economy.gameObject, "gold").onText, text => heard.Add($"gold {text}"));
            StandIn.WireInInspector(Bind<FireBinding>(economy.gameObject, "spend").onReason, heard.Add);
            Bind<PoolBinding>(economy.gameObject, "gems");
            camp.transform.parent = economy.transform;
            camp.AddComponent<EconomyEntity>();
            var attachment = camp.AddComponent<InstanceAttachment>();
            (attachment.path, attachment.id) = ("camps", "north");
            StandIn.WireInInspector(Bind<PoolBinding>(camp, "camps.xp").onValue, xp => heard.Add($"xp {xp}"));
        }

        /// <summary>A game's script, which never removes its listeners.</summary>
        internal sealed class Listener : MonoBehaviour
        {
            public Economy economy;
            public List<string> heard;

            private void Awake()
            {
                heard.Add($"awake at {economy.World.StepNumber}");
                economy.Stepped += () => heard.Add($"stepped to {economy.World.StepNumber}");
                economy.onMessage.AddListener(heard.Add);
                foreach (var it in Resources.FindObjectsOfTypeAll<PoolBinding>()) it.onValue.AddListener(value => heard.Add($"value {value}"));
                foreach (var it in Resources.FindObjectsOfTypeAll<FireBinding>()) it.onCanFire.AddListener(can => heard.Add($"can fire {can}"));
                foreach (var it in Resources.FindObjectsOfTypeAll<InstanceSpawner>()) it.onSpawned.AddListener(_ => heard.Add("spawned"));
                foreach (var it in Resources.FindObjectsOfTypeAll<InstanceAttachment>()) it.onAttached.AddListener(() => heard.Add("attached"));
            }

            private void OnDestroy() => heard.Add($"destroyed with a world: {economy.World != null}");
        }
    }
}
