using System;
using UnityEngine.Events;

// The reference of Unity 2021.3 asks for a class of its own for each generic event.
namespace Micromach
{
    /// <summary>An event with a text.</summary>
    [Serializable]
    public sealed class TextEvent : UnityEvent<string> { }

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
