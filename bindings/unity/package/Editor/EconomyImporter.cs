using System;
using System.IO;
using UnityEditor.AssetImporters;

namespace Micromach
{
    /// <summary>Imports <c>.mmach</c> files, and shows their errors and warnings in the console.</summary>
    [ScriptedImporter(1, "mmach")]
    internal sealed class EconomyImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext ctx)
        {
            // A model with errors is imported too, or scenes would lose their references to it.
            var asset = ModelAsset.Create(ctx.assetPath, File.ReadAllBytes(ctx.assetPath));
            ctx.AddObjectToAsset("model", asset);
            ctx.SetMainObject(asset);
            try
            {
                using Model model = Model.Compile(asset.Source);
                foreach (Diagnostic warning in model.Warnings) ctx.LogImportWarning(warning.Rendered, asset);
            }
            catch (CompileException failure)
            {
                foreach (Diagnostic diagnostic in failure.Diagnostics)
                {
                    if (diagnostic.Severity == Severity.Error) ctx.LogImportError(diagnostic.Rendered, asset);
                    else ctx.LogImportWarning(diagnostic.Rendered, asset);
                }
            }
            catch (DllNotFoundException)
            {
                ctx.LogImportWarning($"{ctx.assetPath} was not checked: the package's Plugins folder has no micromach library for this editor.", asset);
            }
        }
    }
}
