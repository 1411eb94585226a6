using UnityEditor;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>An editor that cannot load the native library.</summary>
    internal static class NoLibraryTests
    {
        public static void AModelIsImportedAndWaitsForTheLibrary()
        {
            Import("pool gold");
            Contains(string.Join("|", StandIn.Console), "was not checked");
            True(Resources.Load<ModelAsset>("TowerDefence") != null);
            Equal(AssetDatabase.CustomDependenciesOf(Asset), "none");
        }
    }
}
