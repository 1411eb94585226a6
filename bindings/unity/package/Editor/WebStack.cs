#if UNITY_2023_2_OR_NEWER
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Micromach
{
    /// <summary>
    /// Gives a web build the stack that Emscripten had before Unity 2023.2, unless the project names a size. A model may take 1 MiB to
    /// compile, and there nothing stops what outgrows the stack.
    /// </summary>
    internal sealed class WebStack : IPreprocessBuildWithReport
    {
        private const string Flag = "-sSTACK_SIZE=5MB";

        public int callbackOrder => int.MaxValue;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (report.summary.platform != BuildTarget.WebGL) return;
            string flags = PlayerSettings.WebGL.emscriptenArgs ?? "";
            if (Regex.IsMatch(flags, @"-s\s*[""']?(STACK_SIZE|TOTAL_STACK)=")) return;
            PlayerSettings.WebGL.emscriptenArgs = $"{flags} {Flag}".TrimStart();
            Debug.Log($"micromach added {Flag} to PlayerSettings.WebGL.emscriptenArgs. It needs 1 MiB of stack beyond the game's.");
        }
    }
}
#endif
