using System;
using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>Reloads the running economies whose models have been imported again, as when one of their tables is saved.</summary>
    internal sealed class HotReload : AssetPostprocessor
    {
        private static void OnPostprocessAllAssets(string[] importedAssets, string[] deletedAssets, string[] movedAssets, string[] movedFromAssetPaths)
        {
            if (!Application.isPlaying) return;
            foreach (Economy economy in Resources.FindObjectsOfTypeAll<Economy>())
            {
                string path = AssetDatabase.GetAssetPath(economy.model);
                if (!EditorUtility.IsPersistent(economy) && Array.IndexOf(importedAssets, path) >= 0)
                {
                    economy.Reload(AssetDatabase.LoadAssetAtPath<ModelAsset>(path));
                }
            }
        }
    }
}
