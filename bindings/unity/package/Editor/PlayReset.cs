using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>
    /// Leaves nothing of one Play for the next, whatever the editor reloads. <c>Awake</c> would be too late, as another script's may
    /// come first, and <c>OnDestroy</c> too early for the same reason. An object that was never active gets neither.
    /// </summary>
    internal static class PlayReset
    {
        [InitializeOnLoadMethod]
        private static void Subscribe() => EditorApplication.playModeStateChanged += OnPlayModeChanged;

        private static void OnPlayModeChanged(PlayModeStateChange change)
        {
            if (change != PlayModeStateChange.EnteredEditMode) return;
            Economy.UtcNow = Economy.DeviceClock;
            foreach (IKeepsPlayState component in Resources.FindObjectsOfTypeAll<MonoBehaviour>().OfType<IKeepsPlayState>()) component.ForgetPlay();
        }
    }
}
