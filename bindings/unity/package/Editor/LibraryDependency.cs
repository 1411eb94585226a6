using System;
using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>
    /// Has Unity import the models again under another native library, or once there is one. This follows the library that is loaded,
    /// and not its file: macOS may refuse a file and later allow it, and Unity keeps an old library until it quits.
    /// </summary>
    internal static class LibraryDependency
    {
        public const string Name = "com.micromach.unity/library";

        [InitializeOnLoadMethod]
        private static void Register()
        {
            if (!AssetDatabase.IsAssetImportWorkerProcess()) AssetDatabase.RegisterCustomDependency(Name, Hash128.Compute(LoadedVersion()));
        }

        private static string LoadedVersion()
        {
            try
            {
                return Library.Version;
            }
            catch (DllNotFoundException)
            {
                return "none";
            }
        }
    }
}
