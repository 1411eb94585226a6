// Declarations of the parts of UnityEngine that the package uses, with just enough behaviour for the tests.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object
    {
        internal bool destroyed;

        public Object() => StandIn.Objects.Add(this);

        public string name { get; set; } = "";

        // As in Unity, a destroyed object equals null.
        public static bool operator ==(Object x, Object y) => ReferenceEquals(Living(x), Living(y));
        public static bool operator !=(Object x, Object y) => !(x == y);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();

        public static T Instantiate<T>(T original, Transform parent) where T : Object =>
            (T)(Object)((GameObject)(Object)original).CopyUnder(parent);

        public static void Destroy(Object obj, float t = 0.0F) => StandIn.Doomed.Add((GameObject)obj);

        private static Object Living(Object obj) => obj is { destroyed: false } ? obj : null;
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> components = new List<Component>();
        internal GameObject parent;
        internal bool active = true;

        public GameObject() => transform = AddComponent<Transform>();

        public Transform transform { get; }

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject { name = type.ToString() };

        public void SetActive(bool value)
        {
            active = value;
            foreach (MonoBehaviour behaviour in components.OfType<MonoBehaviour>().ToArray()) behaviour.Wake();
        }

        public T AddComponent<T>() where T : Component => (T)Add(typeof(T));

        public bool TryGetComponent<T>(out T component)
        {
            component = default;
            foreach (Component each in components)
            {
                if (each is not T found) continue;
                component = found;
                return true;
            }
            return false;
        }

        // Public fields are shared with the original, so a copy's events reach the original's listeners.
        internal GameObject CopyUnder(Transform under)
        {
            var copy = new GameObject { name = name + "(Clone)", active = active, parent = under.gameObject };
            foreach (Component component in components.OfType<MonoBehaviour>())
            {
                Component twin = copy.Add(component.GetType());
                foreach (var field in component.GetType().GetFields()) field.SetValue(twin, field.GetValue(component));
            }
            return copy;
        }

        private Component Add(Type type)
        {
            var component = (Component)Activator.CreateInstance(type);
            (component.gameObject, component.name) = (this, name);
            components.Add(component);
            (component as MonoBehaviour)?.Wake();
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;

        public T GetComponentInParent<T>()
        {
            for (GameObject at = gameObject; at != null; at = at.parent)
            {
                if (at.TryGetComponent(out T found)) return found;
            }
            return default;
        }
    }

    public class MonoBehaviour : Component
    {
        internal bool started;
        private bool isEnabled = true, isAwake, wasEnabled;

        public bool isActiveAndEnabled => isEnabled && gameObject.active;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Wake();
            }
        }

        internal void Wake()
        {
            if (!StandIn.IsPlaying) return;
            bool wakes = gameObject.active && !isAwake, enables = isActiveAndEnabled && !wasEnabled;
            (isAwake, wasEnabled) = (isAwake || wakes, isActiveAndEnabled);
            if (wakes) StandIn.Send(this, "Awake");
            if (enables) StandIn.Send(this, "OnEnable");
            if (wakes) StandIn.Send(this, "OnApplicationPause", false);
        }

        internal void Sleep()
        {
            if (isAwake) StandIn.Send(this, "OnDestroy");
            (isAwake, wasEnabled, started) = (false, false, false);
        }
    }

    public class Transform : Component
    {
        public Transform parent { get => gameObject.parent?.transform; set => gameObject.parent = value?.gameObject; }
        public Vector3 position { get; set; }
        public Vector3 localScale { get; set; }
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Hash128
    {
        private string data;

        public static Hash128 Compute(string data) => new Hash128 { data = data };

        public override string ToString() => data;
    }

    public enum PrimitiveType { Sphere, Cube }

    public static class Time
    {
        public static float deltaTime { get; internal set; }
        public static float maximumDeltaTime { get; set; } = 1f / 3;
        public static float captureDeltaTime { get; set; }
        public static float timeScale { get; set; } = 1;
        public static double realtimeSinceStartupAsDouble { get; internal set; }
        public static int frameCount { get; internal set; }
    }

    public static class Application
    {
        public static bool isPlaying => StandIn.IsPlaying;
        public static string persistentDataPath => Environment.CurrentDirectory;
    }

    public static class Debug
    {
        public static void Log(object message) => Log(message, null);
        public static void Log(object message, Object context) => StandIn.Console.Add($"log: {message}");
        public static void LogWarning(object message, Object context) => StandIn.Console.Add($"warning: {message}");
        public static void LogError(object message, Object context) => StandIn.Console.Add($"error: {message}");
    }

    public static class Resources
    {
        public static T Load<T>(string path) where T : Object =>
            (T)StandIn.Assets.Single(asset => asset.Key.Contains($"Resources/{path}.")).Value;

        public static T[] FindObjectsOfTypeAll<T>() where T : Object => StandIn.Objects.OfType<T>().ToArray();
    }

    public static class GUI
    {
        public static bool enabled { get; set; } = true;
    }

    public static class GUILayout
    {
        public static void BeginHorizontal() { }
        public static void EndHorizontal() { }
        public static void Label(string text) => StandIn.Screen.AppendLine(text);

        public static bool Button(string text)
        {
            StandIn.Screen.AppendLine(GUI.enabled ? $"[{text}]" : $"grey [{text}]");
            bool pressed = GUI.enabled && StandIn.Click != null && text.StartsWith(StandIn.Click);
            if (pressed) StandIn.Click = null;
            return pressed;
        }
    }

    public sealed class SerializeField : Attribute { }

    public sealed class HideInInspector : Attribute { }

    public sealed class DisallowMultipleComponent : Attribute { }

    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) { }
    }

    public sealed class MinAttribute : Attribute
    {
        public MinAttribute(float min) { }
    }

    public sealed class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menuName) { }
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();

    public delegate void UnityAction<T0>(T0 arg0);

    // The private names are Unity's too, as the package counts listeners by them.
    public abstract class UnityEventBase
    {
        private readonly InvokableCallList m_Calls = new InvokableCallList();

        internal InvokableCallList Calls => m_Calls;

        public int GetPersistentEventCount() => Calls.Persistent?.GetInvocationList().Length ?? 0;
        public void RemoveAllListeners() => (Calls.Added, Calls.Count) = (null, 0);

        internal void Add(Delegate call) => (Calls.Added, Calls.Count) = (Delegate.Combine(Calls.Added, call), Calls.Count + 1);
    }

    // Unity's count leaves out the inspector's listeners until the first invocation.
    internal sealed class InvokableCallList
    {
        public Delegate Persistent, Added;

        public int Count { get; set; }
    }

    public class UnityEvent : UnityEventBase
    {
        public void AddListener(UnityAction call) => Add(call);
        public void Invoke() => ((UnityAction)Calls.Added)?.Invoke();
    }

    public abstract class UnityEvent<T0> : UnityEventBase
    {
        public void AddListener(UnityAction<T0> call) => Add(call);

        public void Invoke(T0 arg0)
        {
            ((UnityAction<T0>)Calls.Persistent)?.Invoke(arg0);
            ((UnityAction<T0>)Calls.Added)?.Invoke(arg0);
        }
    }
}
