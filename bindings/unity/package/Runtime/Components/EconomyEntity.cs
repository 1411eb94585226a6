using UnityEngine;
using UnityEngine.Events;

namespace Micromach
{
    /// <summary>Ties an object to its instance. An <see cref="InstanceSpawner"/> fills it in before <c>Start</c>.</summary>
    [AddComponentMenu("Micromach/Economy Entity")]
    public sealed class EconomyEntity : MonoBehaviour
    {
        /// <summary>Seconds from the instance's end until the object is destroyed, as for an animation.</summary>
        [Min(0)] public float lingerTime;

        /// <summary>Invoked when the object loses its instance.</summary>
        public UnityEvent onEnded = new UnityEvent();

        /// <summary>The economy that the instance lives in.</summary>
        public Economy Economy { get; internal set; }

        /// <summary>Its instance, or none once that has ended.</summary>
        public Instance Instance { get; internal set; }
    }
}
