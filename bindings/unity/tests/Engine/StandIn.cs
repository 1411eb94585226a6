using System;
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

        /// <summary>What <c>DateTime.UtcNow</c> would give.</summary>
        public static DateTime WallClock = new DateTime(2030, 1, 1);

        /// <summary>The bytes that scripts have allocated in <c>Update</c> and <c>LateUpdate</c>.</summary>
        public static long Garbage;

        /// <summary>The start of the text of a button to press.</summary>
        public static string Click;

        internal static readonly List<Object> Objects = new List<Object>();
        internal static readonly List<GameObject> Doomed = new List<GameObject>();

        private static double timeOfLastFrame;

        /// <summary>Time passes with no frame. The system's timer, and so Unity's real time, may not count a device's sleep.</summary>
        public static void Pass(double seconds, bool isAsleep = false)
        {
            WallClock += TimeSpan.FromTicks((long)(seconds * TimeSpan.TicksPerSecond));
            if (!isAsleep) Time.realtimeSinceStartupAsDouble += seconds;
        }

        /// <summary>The same in the background, where a window or an app gets no frames.</summary>
        public static void Background(double seconds, bool isAsleep = false)
        {
            foreach (MonoBehaviour behaviour in Active()) Send(behaviour, "OnApplicationPause", true);
            Pass(seconds, isAsleep);
            foreach (MonoBehaviour behaviour in Active()) Send(behaviour, "OnApplicationPause", false);
        }

        public static void WireInInspector<T>(Events.UnityEvent<T> wired, Events.UnityAction<T> call) => wired.Calls.Persistent = call;

        public static void Frame(float seconds = 0)
        {
            Pass(seconds);
            float real = (float)(Time.realtimeSinceStartupAsDouble - timeOfLastFrame);
            Time.deltaTime = Time.timeScale * (Time.captureDeltaTime > 0 ? Time.captureDeltaTime : Math.Min(real, Time.maximumDeltaTime));
            timeOfLastFrame = Time.realtimeSinceStartupAsDouble;
            Time.frameCount++;
            Screen.Clear();
            foreach (string message in new[] { "Update", "LateUpdate", "OnGUI" })
            {
                while (Active().Where(it => !it.started).ToArray() is { Length: > 0 } fresh)
                {
                    foreach (MonoBehaviour behaviour in fresh)
                    {
                        behaviour.started = true;
                        Send(behaviour, "Start");
                    }
                }
                foreach (MonoBehaviour behaviour in Active())
                {
                    var call = (Action)Handler(behaviour, message)?.CreateDelegate(typeof(Action), behaviour);
                    long before = GC.GetAllocatedBytesForCurrentThread();
                    call?.Invoke();
                    if (message != "OnGUI") Garbage += GC.GetAllocatedBytesForCurrentThread() - before;
                }
            }
            Click = null;
            while (Doomed.Count > 0) Destroy(Doomed[0]);
        }

        public static void StopPlaying()
        {
            while (Objects.OfType<GameObject>().FirstOrDefault() is { } next) Destroy(next);
            (IsPlaying, Time.timeScale, Time.captureDeltaTime, timeOfLastFrame) = (false, 1, 0, Time.realtimeSinceStartupAsDouble);
        }

        private static MonoBehaviour[] Active() => Objects.OfType<MonoBehaviour>().Where(it => it.isActiveAndEnabled).ToArray();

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

        internal static void Send(Component component, string message, params object[] arguments) => Handler(component, message)?.Invoke(component, arguments);

        private static MethodInfo Handler(Component component, string message) =>
            component.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic);
    }
}
