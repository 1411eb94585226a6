using System;
using System.Globalization;
using UnityEngine;

namespace Micromach
{
    /// <summary>Tells of a pool's, a choice's or a <c>let</c>'s value at the start, and in each frame in which it has changed.</summary>
    [AddComponentMenu("Micromach/Pool Binding")]
    public sealed class PoolBinding : NodeBinding
    {
        /// <summary>Gets the whole part of the value, or the nearest in range.</summary>
        public ValueEvent onValue = new ValueEvent();

        /// <summary>Gets the value as a float, for a slider.</summary>
        public FloatEvent onFloat = new FloatEvent();

        /// <summary>Such as <c>Gold: {0:N0}</c>. While it is empty, or <see cref="onText"/> has no listener, no text is made.</summary>
        public string format = "{0}";

        /// <summary>
        /// Gets the value in <see cref="format"/>, for a label. That is a choice's key, and a <see cref="BigNumber"/> for a real pool
        /// or a <c>let</c> beyond 64 bits.
        /// </summary>
        public TextEvent onText = new TextEvent();

        private (long, BigNumber)? told;
        private (Model Model, Node Node) described;
        private NodeInfo info;

        private protected override void Refresh(World world, Node node)
        {
            if (described != (world.Model, node)) Describe(world.Model, node);
            bool isReal = info != null && (info.Modifiers & Modifiers.Real) != 0, isChoice = info?.Kind == NodeKind.Choice;
            BigNumber big = isReal || info?.Kind == NodeKind.Let ? world.GetBig(node, Instance) : default;
            // Asking for a whole part that does not fit would set the world's overflow fault.
            bool fits = big.Exponent < 18 || (big.Exponent == 18 && Math.Abs(big.Mantissa) < 9.223372036854775);
            long value = fits ? world.Get(node, Instance) : big.Mantissa < 0 ? long.MinValue : long.MaxValue;
            bool showsBig = isReal || !fits;
            var shown = (value, showsBig ? big : default);
            if (shown == told) return;
            told = shown;
            onValue.Invoke(value);
            onFloat.Invoke(showsBig ? (float)Math.Clamp(big.Mantissa * Math.Pow(10, big.Exponent), float.MinValue, float.MaxValue) : value);
            if (string.IsNullOrEmpty(format) || !onText.HasListeners) return;
            onText.Invoke(string.Format(CultureInfo.CurrentCulture, format, isChoice ? world.GetChoice(node, Instance) : showsBig ? big : (object)value));
        }

        private protected override void ForgetPlay()
        {
            (told, described, info) = (null, default, null);
            onValue.RemoveAllListeners();
            onFloat.RemoveAllListeners();
            onText.RemoveAllListeners();
        }

        private void Describe(Model model, Node node)
        {
            (described, info) = ((model, node), model.InfoOf(node));
            // A reload can put another key in the same place.
            if (info?.Kind == NodeKind.Choice) told = null;
        }
    }
}
