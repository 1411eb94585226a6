using System;
using System.Globalization;
using UnityEngine;
using UnityEngine.Events;

namespace Micromach
{
    /// <summary>
    /// Gives an instance to an object that the game owns, and finds it again by <see cref="id"/>. Neither ends the other: the package
    /// never destroys the object, and the instance outlives it. The object's <see cref="EconomyEntity"/> has the instance.
    /// </summary>
    [AddComponentMenu("Micromach/Instance Attachment"), RequireComponent(typeof(EconomyEntity)), DisallowMultipleComponent]
    public sealed class InstanceAttachment : MonoBehaviour, IKeepsPlayState
    {
        /// <summary>It may be left empty on or below an <see cref="Economy"/> or an entity.</summary>
        public Economy economy;

        /// <summary>The instance pool's path. A nested pool is that of the entity above this object.</summary>
        public string path = "";

        /// <summary>What saves know the object by. No other object of the economy may have it.</summary>
        public string id = "";

        /// <summary>Whether it begins an instance if it finds none, when it starts and after a reset.</summary>
        public bool beginsInstance = true;

        /// <summary>What that instance starts with.</summary>
        public First[] firstValues = Array.Empty<First>();

        /// <summary>Invoked when the object gets an instance, and again after each load in which it has one.</summary>
        public UnityEvent onAttached = new UnityEvent();

        /// <summary>What its economy knows of it, once it has joined that.</summary>
        internal Attachments.Link Link { get; set; }

        internal EconomyEntity Entity => gameObject.TryGetComponent(out EconomyEntity entity) ? entity : gameObject.AddComponent<EconomyEntity>();

        internal Economy Home
        {
            get
            {
                if (economy != null) return economy;
                EconomyEntity outer = EconomyEntity.Above(gameObject);
                return economy = outer != null ? outer.Economy : GetComponentInParent<Economy>();
            }
        }

        /// <summary>Joins its economy, unless it has. An inner object that starts first has its outer one do this early.</summary>
        internal void Join()
        {
            if (Link != null) return;
            if (Home == null) Debug.LogError($"\"{name}\" is attached to `{path}`, but has no economy.", this);
            else Home.Attachments.Start(this);
        }

        internal FirstValue[] ReadFirstValues(Model model) => Array.ConvertAll(firstValues, it => it.Read(model));

        void IKeepsPlayState.ForgetPlay()
        {
            Link = null;
            onAttached.RemoveAllListeners();
        }

        // The editor calls this when the component is added.
        private void Reset() => id = Guid.NewGuid().ToString();

        private void Awake() => Entity.Attachment = this;

        private void Start() => Join();

        private void OnDestroy() => Link?.Leave();

        /// <summary>A <see cref="FirstValue"/> for the inspector.</summary>
        [Serializable]
        public struct First
        {
            /// <summary>A member's path, such as <c>towers.level</c>.</summary>
            public string path;

            /// <summary>A whole number, or for a real pool one such as <c>0.5</c> or <c>1.5e400</c>.</summary>
            public string amount;

            internal FirstValue Read(Model model)
            {
                CultureInfo plain = CultureInfo.InvariantCulture;
                Node member = path ?? "";
                if (long.TryParse(amount, NumberStyles.Integer, plain, out long whole)) return new FirstValue(member, whole);

                bool isWholePool = model.InfoOf(member) is { } info && (info.Modifiers & Modifiers.Real) == 0;
                string[] parts = (amount ?? "").ToUpperInvariant().Split('E', 2);
                long exponent = 0;
                if (!isWholePool && double.TryParse(parts[0], NumberStyles.Float, plain, out double mantissa)
                    && (parts.Length == 1 || long.TryParse(parts[1], NumberStyles.Integer, plain, out exponent)))
                {
                    return new FirstValue(member, new BigNumber(mantissa, exponent));
                }
                throw new MicromachException(Status.InvalidArgument, $"`{path}` needs a {(isWholePool ? "whole " : "")}number, not \"{amount}\"");
            }
        }
    }
}
