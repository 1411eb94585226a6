using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>Ties a button to a <c>user</c> node.</summary>
    [AddComponentMenu("Micromach/Fire Binding")]
    public sealed class FireBinding : NodeBinding
    {
        /// <summary>For an action with parameters: a number for each.</summary>
        public long[] arguments = Array.Empty<long>();

        /// <summary>Gets whether the node can fire, for a button's <c>interactable</c>.</summary>
        public BoolEvent onCanFire = new BoolEvent();

        /// <summary>Gets why it cannot, or an empty text. While it has no listener, no text is made.</summary>
        public TextEvent onReason = new TextEvent();

        private Refusal? told, explained;
        private Argument[] converted = Array.Empty<Argument>();

        /// <summary>Fires the node once, if it can. For a button's <c>onClick</c>.</summary>
        public void Fire() => World?.FireWith(Node, Arguments(), Instance);

        private protected override void Refresh(World world, Node node)
        {
            bool canFire = world.CanFireWith(node, Arguments(), Instance);
            Refusal refusal = world.Refusal;
            if (refusal != explained && onReason.HasListeners)
            {
                explained = refusal;
                onReason.Invoke(world.ExplainRefusal());
            }
            if (refusal == told) return;
            told = refusal;
            onCanFire.Invoke(canFire);
        }

        private protected override void ForgetPlay()
        {
            (told, explained, converted) = (null, null, Array.Empty<Argument>());
            onCanFire.RemoveAllListeners();
            onReason.RemoveAllListeners();
        }

        private Argument[] Arguments()
        {
            Array.Resize(ref converted, arguments.Length);
            for (int index = 0; index < arguments.Length; index++) converted[index] = arguments[index];
            return converted;
        }
    }
}
