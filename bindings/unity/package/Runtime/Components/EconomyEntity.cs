using UnityEngine;
using UnityEngine.Events;

namespace Micromach
{
    /// <summary>
    /// Ties an object to its instance. An <see cref="InstanceSpawner"/> fills it in before <c>Start</c>, and an
    /// <see cref="InstanceAttachment"/> in its own <c>Start</c>.
    /// </summary>
    [AddComponentMenu("Micromach/Economy Entity")]
    public sealed class EconomyEntity : MonoBehaviour, IKeepsPlayState
    {
        /// <summary>Seconds from the instance's end until a spawner's copy is destroyed, as for an animation.</summary>
        [Min(0)] public float lingerTime;

        /// <summary>Invoked when the object loses its instance.</summary>
        public UnityEvent onEnded = new UnityEvent();

        private Economy economy;
        private Instance instance;

        /// <summary>The economy that the instance lives in.</summary>
        public Economy Economy
        {
            get => IsAttached ? Attachment.Home : economy;
            internal set => economy = value;
        }

        /// <summary>Its instance, or none once that has ended.</summary>
        public Instance Instance
        {
            get => IsAttached ? Attachment.Link?.Instance ?? default : instance;
            internal set => instance = value;
        }

        internal InstanceAttachment Attachment { get; set; }

        internal bool IsSpawned => economy != null;

        private bool IsAttached => Attachment != null && !IsSpawned;

        internal static EconomyEntity Above(GameObject inner) =>
            inner.transform.parent != null ? inner.transform.parent.GetComponentInParent<EconomyEntity>() : null;

        void IKeepsPlayState.ForgetPlay()
        {
            (economy, instance, Attachment) = (null, default, null);
            onEnded.RemoveAllListeners();
        }
    }
}
