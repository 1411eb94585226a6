using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>
    /// Shows the errors and warnings of imported models in the console. The importer cannot: a file that another uses need not compile
    /// alone, and that is known only once all are imported.
    /// </summary>
    internal sealed class ImportReport : AssetPostprocessor
    {
        private static void OnPostprocessAllAssets(string[] importedAssets, string[] deletedAssets, string[] movedAssets, string[] movedFromAssetPaths)
        {
            ModelAsset[] imported = Load(importedAssets).ToArray();
            if (imported.Length == 0) return;
            ModelAsset[] all = Load(AssetDatabase.FindAssets($"t:{nameof(ModelAsset)}").Select(AssetDatabase.GUIDToAssetPath)).ToArray();
            foreach (ModelAsset asset in imported.Where(part => !all.Any(whole => Uses(whole, part) && !Uses(part, whole))))
            {
                foreach (Diagnostic diagnostic in DiagnosticsOf(asset))
                {
                    if (diagnostic.Severity == Severity.Error) Debug.LogError(diagnostic.Rendered, asset);
                    else Debug.LogWarning(diagnostic.Rendered, asset);
                }
            }
        }

        private static IEnumerable<ModelAsset> Load(IEnumerable<string> paths) => paths
            .Where(path => path.EndsWith(".mmach", StringComparison.OrdinalIgnoreCase))
            .Select(AssetDatabase.LoadAssetAtPath<ModelAsset>)
            .Where(asset => asset != null);

        private static bool Uses(ModelAsset whole, ModelAsset part) => whole.UsedSources.Any(it => it.Name == part.Source.Name);

        private static IReadOnlyList<Diagnostic> DiagnosticsOf(ModelAsset asset)
        {
            try
            {
                using Model model = asset.Compile();
                return model.Warnings;
            }
            catch (CompileException failure)
            {
                return failure.Diagnostics;
            }
            catch (Exception error) when (error is DllNotFoundException or MicromachException)
            {
                // The importer has said so.
                return Array.Empty<Diagnostic>();
            }
        }
    }
}
