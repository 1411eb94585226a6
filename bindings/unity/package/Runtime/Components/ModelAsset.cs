using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Micromach
{
    /// <summary>A <c>.mmach</c> file in the project. It holds the files and tables that it uses, so builds carry them.</summary>
    public sealed class ModelAsset : ScriptableObject
    {
        [SerializeField, HideInInspector] private string file = "";
        [SerializeField, HideInInspector] private byte[] bytes = Array.Empty<byte>();
        [SerializeField, HideInInspector] private UsedFile[] used = Array.Empty<UsedFile>();

        /// <summary>Its own name and contents.</summary>
        public Source Source => new Source(file, bytes);

        /// <summary>The files and tables that it uses.</summary>
        public IEnumerable<Source> UsedSources => used.Select(it => new Source(it.name, it.bytes));

        /// <summary>Makes one from a file's contents, such as those of a mod, and from the files and tables that it uses.</summary>
        public static ModelAsset Create(string file, byte[] bytes, params Source[] usedSources)
        {
            var asset = CreateInstance<ModelAsset>();
            (asset.file, asset.bytes) = (file, bytes);
            asset.used = Array.ConvertAll(usedSources, it => new UsedFile { name = it.Name, bytes = it.Bytes });
            return asset;
        }

        /// <summary>Compiles it with what it uses.</summary>
        /// <exception cref="CompileException">The model has errors.</exception>
        public Model Compile() => Model.Compile(UsedSources.Prepend(Source).ToArray());

        [Serializable]
        private struct UsedFile
        {
            public string name;
            public byte[] bytes;
        }
    }
}
