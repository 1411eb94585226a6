using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>Keeps economies from catching up on the time for which the editor's pause button was down.</summary>
    internal static class EditorPause
    {
        [InitializeOnLoadMethod]
        private static void Subscribe() => EditorApplication.pauseStateChanged += state =>
        {
            foreach (Economy economy in Resources.FindObjectsOfTypeAll<Economy>()) economy.SetPausedByEditor(state == PauseState.Paused);
        };
    }
}
