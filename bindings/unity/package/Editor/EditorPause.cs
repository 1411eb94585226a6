using UnityEditor;

namespace Micromach
{
    /// <summary>Keeps economies from catching up on the time for which the editor's pause button was down.</summary>
    internal static class EditorPause
    {
        [InitializeOnLoadMethod]
        private static void Subscribe()
        {
            // Play may start with the button down.
            StepClock.SetPausedByEditor(EditorApplication.isPaused);
            EditorApplication.pauseStateChanged += state => StepClock.SetPausedByEditor(state == PauseState.Paused);
            // Stopping lets the button go, and with domain reload off this is not called again.
            EditorApplication.playModeStateChanged += _ => StepClock.SetPausedByEditor(EditorApplication.isPaused);
        }
    }
}
