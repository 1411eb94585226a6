using System;
using System.Collections.Generic;
using System.IO;
using UnityEditor.AssetImporters;

namespace Micromach
{
    /// <summary>Imports <c>.mmach</c> files, with the files and tables that they use.</summary>
    [ScriptedImporter(3, "mmach")]
    internal sealed class EconomyImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext ctx)
        {
            ctx.DependsOnCustomDependency(LibraryDependency.Name);
            var (own, used) = (new Source(ctx.assetPath, File.ReadAllBytes(ctx.assetPath)), new List<Source>());
            byte[] Fetch(string path)
            {
                // Unity then imports the model again when that file changes or appears.
                ctx.DependsOnSourceAsset(path);
                if (!File.Exists(path)) return null;
                used.Add(new Source(path, ReadShared(path)));
                return used[used.Count - 1].Bytes;
            }

            try
            {
                Model.Compile(own, Fetch).Dispose();
            }
            catch (CompileException)
            {
                // It is imported all the same, or scenes would lose their references to it. `ImportReport` shows the errors.
            }
            catch (DllNotFoundException)
            {
                ctx.LogImportWarning($"{ctx.assetPath} was not checked, and lacks any files that it uses: the package's Plugins folder has no micromach library that this editor can load.");
            }
            catch (MicromachException error)
            {
                ctx.LogImportWarning($"{ctx.assetPath} was not checked, and lacks any files that it uses: {error.Message}. Restart Unity.");
            }
            var asset = ModelAsset.Create(own.Name, own.Bytes, used.ToArray());
            ctx.AddObjectToAsset("model", asset);
            ctx.SetMainObject(asset);
        }

        // A spreadsheet keeps its file open for writing, which `File.ReadAllBytes` does not allow on Windows.
        private static byte[] ReadShared(string path)
        {
            using var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite);
            using var bytes = new MemoryStream();
            file.CopyTo(bytes);
            return bytes.ToArray();
        }
    }
}
