using UnityEngine;

namespace Micromach
{
    /// <summary>Ties a button to a <c>user</c> node.</summary>
    [AddComponentMenu("Micromach/Fire Binding")]
    public sealed class FireBinding : NodeBinding
    {
        /// <summary>Gets whether the node can fire, for a button's <c>interactable</c>.</summary>
        public BoolEvent onCanFire = new BoolEvent();

        /// <summary>Gets why it cannot, or an empty text.</summary>
        public TextEvent onReason = new TextEvent();

        private Refusal? told;

        /// <summary>Fires the node once, if it can. For a button's <c>onClick</c>.</summary>
        public void Fire() => World?.Fire(Node, Instance);

        private protected override void Refresh(World world, Node node)
        {
            bool canFire = world.CanFire(node, Instance);
            Refusal refusal = world.Refusal;
            if (refusal == told) return;
            told = refusal;
            onReason.Invoke(world.ExplainRefusal());
            onCanFire.Invoke(canFire);
        }
    }
}
