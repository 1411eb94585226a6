using System;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>What the package does to a player's build.</summary>
    internal static class BuildTests
    {
        public static void AWebBuildGetsAStackUnlessItNamesOne()
        {
            Equal(FlagsAfter(BuildTarget.WebGL, null), "-sSTACK_SIZE=5MB");
            Equal(FlagsAfter(BuildTarget.WebGL, "-sASYNCIFY_STACK_SIZE=9"), "-sASYNCIFY_STACK_SIZE=9 -sSTACK_SIZE=5MB");
            foreach (string own in new[] { "-sSTACK_SIZE=5MB", "-O2 -s STACK_SIZE=1MB", "-s \"TOTAL_STACK=8MB\"" }) Equal(FlagsAfter(BuildTarget.WebGL, own), own);
            Equal(FlagsAfter(BuildTarget.Android, ""), "");
        }

        private static string FlagsAfter(BuildTarget platform, string flags)
        {
            PlayerSettings.WebGL.emscriptenArgs = flags;
            var hook = (IPreprocessBuildWithReport)Activator.CreateInstance(EditorType("WebStack"));
            hook.OnPreprocessBuild(new BuildReport { summary = new BuildSummary { platform = platform } });
            return PlayerSettings.WebGL.emscriptenArgs;
        }
    }
}
