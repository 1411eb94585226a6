using System;
using System.Globalization;

namespace Micromach
{
    /// <summary>Another number for a constant <c>let</c> or a table's cell.</summary>
    [Serializable]
    public struct Override
    {
        /// <summary>Such as <c>rate</c>, <c>items.sword.price</c> or <c>levels[3].xp</c>.</summary>
        public string Path;

        /// <summary>As a model writes it, such as <c>12</c>, <c>-0.5</c> or <c>1e400</c>. It is text so that nothing rounds it.</summary>
        public string Number;

        /// <summary>With a number as a model writes it.</summary>
        public Override(string path, string number) => (Path, Number) = (path, number);

        /// <summary>With a whole number.</summary>
        public Override(string path, long number) : this(path, number.ToString(CultureInfo.InvariantCulture)) { }

        /// <summary>With a decimal number, whatever the player's culture.</summary>
        public Override(string path, decimal number) : this(path, number.ToString(CultureInfo.InvariantCulture)) { }
    }
}
