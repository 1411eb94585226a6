using System;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Micromach.Tests
{
    /// <summary>Sets up scenes under the stand-in for Unity.</summary>
    internal static class Stage
    {
        public const string Asset = "Assets/Resources/TowerDefence.mmach";

        public static string Screen => StandIn.Screen.ToString();

        public static string Errors => string.Join("|", StandIn.Console.Where(IsError));

        public static T Bind<T>(GameObject owner, string path) where T : NodeBinding
        {
            var binding = owner.AddComponent<T>();
            binding.path = path;
            return binding;
        }

        public static bool IsError(string line) => line.StartsWith("error", StringComparison.Ordinal);

        public static Type EditorType(string name) => Type.GetType($"Micromach.{name}, Micromach.Editor", true);

        public static int Count(string prefab) => Resources.FindObjectsOfTypeAll<GameObject>().Count(it => it.name == prefab + "(Clone)");

        // Saves a file, and imports it and what depends on it.
        public static void Import(string text, string path = Asset)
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

        public static GameObject Play(string text)
        {
            StandIn.StopPlaying();
            StandIn.Dependencies.Clear();
            Economy.UtcNow = () => StandIn.WallClock;
            Import(text);
            StandIn.Console.Clear();
            StandIn.IsPlaying = true;
            return new GameObject();
        }

        public static Economy Run(string text)
        {
            var economy = Play(text).AddComponent<Economy>();
            economy.model = Resources.Load<ModelAsset>("TowerDefence");
            return economy;
        }

        public static void Press(string button)
        {
            StandIn.Click = button;
            StandIn.Frame();
            StandIn.Frame();
        }
    }
}
