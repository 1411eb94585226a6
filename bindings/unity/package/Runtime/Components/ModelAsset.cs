using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>A <c>.mmach</c> file in the project.</summary>
    public sealed class ModelAsset : ScriptableObject
    {
        [SerializeField, HideInInspector] private string file = "";
        [SerializeField, HideInInspector] private byte[] bytes = Array.Empty<byte>();

        /// <summary>Its name and contents, for <see cref="Model.Compile(Source[])"/>.</summary>
        public Source Source => new Source(file, bytes);

        /// <summary>Makes one from a file's contents, such as those of a mod.</summary>
        public static ModelAsset Create(string file, byte[] bytes)
        {
            var asset = CreateInstance<ModelAsset>();
            (asset.file, asset.bytes) = (file, bytes);
            return asset;
        }
    }
}
