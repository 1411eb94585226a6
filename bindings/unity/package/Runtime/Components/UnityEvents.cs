using System;
using System.Reflection;
using UnityEngine.Events;

// The reference of Unity 2021.3 asks for a class of its own for each generic event.
namespace Micromach
{
    /// <summary>An event with a text.</summary>
    [Serializable]
    public sealed class TextEvent : UnityEvent<string>
    {
        [NonSerialized] private Func<int> countListeners;

        /// <summary>Whether a text is worth making, as each is garbage.</summary>
        internal bool HasListeners => GetPersistentEventCount() > 0 || (countListeners ??= FindCounter())() > 0;

        // Unity has no public count of the listeners that scripts add. Where its own is not found, there are taken to be some.
        private Func<int> FindCounter()
        {
            object calls = typeof(UnityEventBase).GetField("m_Calls", BindingFlags.Instance | BindingFlags.NonPublic)?.GetValue(this);
            MethodInfo count = calls?.GetType().GetMethod("get_Count", Type.EmptyTypes);
            return (count == null ? null : (Func<int>)Delegate.CreateDelegate(typeof(Func<int>), calls, count, false)) ?? (() => 1);
        }
    }

    /// <summary>An event with a value.</summary>
    [Serializable]
    public sealed class ValueEvent : UnityEvent<long> { }

    /// <summary>An event with a float.</summary>
    [Serializable]
    public sealed class FloatEvent : UnityEvent<float> { }

    /// <summary>An event with true or false.</summary>
    [Serializable]
    public sealed class BoolEvent : UnityEvent<bool> { }

    /// <summary>An event with an entity.</summary>
    [Serializable]
    public sealed class EntityEvent : UnityEvent<EconomyEntity> { }
}
