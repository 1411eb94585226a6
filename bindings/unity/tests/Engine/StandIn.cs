using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text;

namespace UnityEngine
{
    /// <summary>What the tests have in place of Unity's player loop. It is no part of Unity.</summary>
    public static class StandIn
    {
        public static readonly List<string> Console = new List<string>();
        public static readonly Dictionary<string, Object> Assets = new Dictionary<string, Object>();
        public static readonly HashSet<(string Asset, string Source)> Dependencies = new HashSet<(string, string)>();
        public static readonly StringBuilder Screen = new StringBuilder();
        public static bool IsPlaying;
        public static float FrameTime;

        /// <summary>The start of the text of a button to press.</summary>
        public static string Click;

        internal static readonly List<Object> Objects = new List<Object>();
        internal static readonly List<GameObject> Doomed = new List<GameObject>();

        public static void Frame(float seconds = 0)
        {
            FrameTime = seconds;
            Screen.Clear();
            foreach (string message in new[] { "Update", "LateUpdate", "OnGUI" })
            {
                while (Active().FirstOrDefault(it => !it.started) is { } fresh)
                {
                    fresh.started = true;
                    Send(fresh, "Start");
                }
                foreach (MonoBehaviour behaviour in Active()) Send(behaviour, message);
            }
            Click = null;
            while (Doomed.Count > 0) Destroy(Doomed[0]);
        }

        public static void StopPlaying()
        {
            while (Objects.OfType<GameObject>().FirstOrDefault() is { } next) Destroy(next);
            IsPlaying = false;
        }

        private static MonoBehaviour[] Active() => Objects.OfType<MonoBehaviour>().Where(it => it.gameObject.active).ToArray();

        private static void Destroy(GameObject doomed)
        {
            Doomed.Remove(doomed);
            if (doomed.destroyed) return;
            foreach (Component component in doomed.components) Send(component, "OnDestroy");
            foreach (Object part in doomed.components.Append<Object>(doomed))
            {
                part.destroyed = true;
                Objects.Remove(part);
            }
            Doomed.AddRange(Objects.OfType<GameObject>().Where(it => ReferenceEquals(it.parent, doomed)));
        }

        private static void Send(Component component, string message) =>
            component.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(component, null);
    }
}
