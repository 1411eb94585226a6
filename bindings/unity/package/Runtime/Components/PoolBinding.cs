using System.Globalization;
using UnityEngine;

namespace Micromach
{
    /// <summary>Tells of a pool's or a <c>let</c>'s value at the start, and in each frame in which it has changed.</summary>
    [AddComponentMenu("Micromach/Pool Binding")]
    public sealed class PoolBinding : NodeBinding
    {
        /// <summary>Gets the value.</summary>
        public ValueEvent onValue = new ValueEvent();

        /// <summary>Gets the value as a float, for a slider.</summary>
        public FloatEvent onFloat = new FloatEvent();

        /// <summary>Such as <c>Gold: {0:N0}</c>. While it is empty, no text is made.</summary>
        public string format = "{0}";

        /// <summary>Gets the value in <see cref="format"/>, for a label.</summary>
        public TextEvent onText = new TextEvent();

        private long? told;

        private protected override void Refresh(World world, Node node)
        {
            long value = world.Get(node, Instance);
            if (value == told) return;
            told = value;
            onValue.Invoke(value);
            onFloat.Invoke(value);
            if (!string.IsNullOrEmpty(format)) onText.Invoke(string.Format(CultureInfo.CurrentCulture, format, value));
        }
    }
}
