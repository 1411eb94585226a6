using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using Names = TowerDefenceNames;

namespace Micromach.Samples
{
    /// <summary>
    /// A tower defence whose rules are all in the models and the table in Resources. Add this to an empty object in a new
    /// scene, and press Play. It sets up in code what you would set up in the inspector. Its names come from
    /// <c>micromach export names --for csharp --name TowerDefence Resources/Shop/Shop.mmach -o TowerDefenceNames.cs</c>.
    /// </summary>
    public sealed class TowerDefence : MonoBehaviour
    {
        private readonly List<EconomyEntity> towers = new List<EconomyEntity>(), creeps = new List<EconomyEntity>();
        private Economy economy;
        private FireBinding buy;
        private Shop shop;
        private string gold = "", lives = "", wave = "", price = "", whyNotBuy = "", message = "";

        private static string SavePath => Path.Combine(Application.persistentDataPath, "tower_defence.save");

        private void Start()
        {
            // With scene reload off, the editor keeps these from the last Play.
            towers.Clear();
            creeps.Clear();
            gold = lives = wave = price = whyNotBuy = message = "";

            economy = gameObject.AddComponent<Economy>();
            economy.model = Resources.Load<ModelAsset>("Shop/Shop");
            economy.totals = new[] { Names.Gold.Path };
            economy.onMessage.AddListener(text => message = text);
            economy.onEnd.AddListener(text => message = text);

            Label(Names.Gold, "Gold {0}", text => gold = text);
            Label(Names.Lives, "Lives {0}", text => lives = text);
            Label(Names.Wave, "Wave {0}", text => wave = text);
            Label(Names.TowerPrice, "Buy a tower for {0}", text => price = text);
            buy = Bind<FireBinding>(Names.BuyTower);
            buy.onReason.AddListener(text => whyNotBuy = text);
            Spawn(Names.Towers, PrimitiveType.Cube, towers);
            Spawn(Names.Creeps, PrimitiveType.Sphere, creeps);
            shop = new Shop(economy, Names.Buy, Names.Gold, Names.Second);
        }

        private T Bind<T>(Node node) where T : NodeBinding
        {
            var binding = gameObject.AddComponent<T>();
            binding.path = node.Path;
            return binding;
        }

        private void Label(Node node, string format, UnityEngine.Events.UnityAction<string> show)
        {
            var binding = Bind<PoolBinding>(node);
            binding.format = format;
            binding.onText.AddListener(show);
        }

        private void Spawn(Node pool, PrimitiveType shape, List<EconomyEntity> alive)
        {
            var spawner = Bind<InstanceSpawner>(pool);
            spawner.prefab = GameObject.CreatePrimitive(shape);
            spawner.prefab.SetActive(false);
            spawner.onSpawned.AddListener(entity =>
            {
                alive.Add(entity);
                entity.onEnded.AddListener(() => alive.Remove(entity));
            });
        }

        private void LateUpdate()
        {
            shop.Refresh();
            for (int place = 0; place < towers.Count; place++)
            {
                towers[place].transform.position = new Vector3(1.5f * place - 3, -2, 0);
                towers[place].transform.localScale = new Vector3(1, 0.5f * Read(Names.TowersLevel, towers[place]), 1);
            }
            foreach (EconomyEntity creep in creeps)
            {
                float size = 0.2f + 0.6f * Read(Names.CreepsHealth, creep) / Math.Max(1, Read(Names.CreepsFullHealth, creep));
                creep.transform.position = new Vector3(0.12f * Read(Names.CreepsProgress, creep) - 4, 1, 0);
                creep.transform.localScale = new Vector3(size, size, size);
            }
        }

        // 0 if a designer has taken the node away, or the instance has just ended.
        private long Read(Node member, EconomyEntity entity) =>
            economy.World.TryGet(member, entity.Instance, out long value) ? value : 0;

        private void OnGUI()
        {
            GUILayout.Label($"{gold}    {lives}    {wave}");
            GUILayout.Label(message);
            if (economy.World == null) return;
            if (Button(price, whyNotBuy)) buy.Fire();
            foreach (EconomyEntity tower in towers)
            {
                GUILayout.BeginHorizontal();
                TowerButton(tower, Names.TowersUpgrade, $"Upgrade for {Read(Names.TowersUpgradePrice, tower)}");
                TowerButton(tower, Names.TowersSell, $"Sell for {Read(Names.TowersRefund, tower)}");
                GUILayout.EndHorizontal();
            }
            shop.Draw();
            if (Button("Save")) Try(Save);
            if (Button("Load")) Try(() => message = $"Loaded\n{string.Join("\n", economy.World.Load(File.ReadAllBytes(SavePath)))}");
            if (Button("Restart")) economy.World.Reset(economy.World.Seed + 1);
        }

        private void TowerButton(EconomyEntity tower, Node node, string text)
        {
            World world = economy.World;
            bool exists = world.TryGet(node, tower.Instance, out _);
            string whyNot = !exists ? "gone" : world.CanFire(node, tower.Instance) ? "" : world.ExplainRefusal();
            if (Button(text, whyNot)) world.Fire(node, tower.Instance);
        }

        internal static bool Button(string text, string whyNot = "")
        {
            GUI.enabled = whyNot.Length == 0;
            bool pressed = GUILayout.Button(GUI.enabled ? text : $"{text} ({whyNot})");
            GUI.enabled = true;
            return pressed;
        }

        // The old save is replaced only once the new one is whole.
        private void Save()
        {
            string draft = SavePath + ".new";
            File.WriteAllBytes(draft, economy.World.Save());
            if (File.Exists(SavePath)) File.Replace(draft, SavePath, null);
            else File.Move(draft, SavePath);
            message = "Saved";
        }

        private void Try(Action action)
        {
            try
            {
                action();
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException or MicromachException)
            {
                message = error.Message;
            }
        }
    }
}
