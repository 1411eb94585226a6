namespace Micromach
{
    /// <summary>What an action is fired with. A number or an <see cref="Instance"/> converts to one.</summary>
    public readonly struct Argument
    {
        // It is the only field, so a span of these is an array of the library's own.
        private readonly mm_argument raw;

        /// <summary>For a parameter such as <c>n in 1..100</c>.</summary>
        public Argument(long number) => raw = new mm_argument { number = number };

        /// <summary>For a parameter such as <c>hero in heroes</c>.</summary>
        public Argument(Instance instance) => raw = new mm_argument { instance = instance.Handle };

        /// <inheritdoc cref="Argument(long)"/>
        public static implicit operator Argument(long number) => new Argument(number);

        /// <inheritdoc cref="Argument(Instance)"/>
        public static implicit operator Argument(Instance instance) => new Argument(instance);

        /// <inheritdoc/>
        public override string ToString() => raw.instance == 0 ? $"{raw.number}" : $"{new Instance(raw.instance)}";
    }

    /// <summary>A parameter of an action.</summary>
    public sealed class Parameter
    {
        internal Parameter(in mm_parameter raw) => (Name, Pool, Min, Max) = (Text.Of(raw.name), new Node(raw.pool), raw.min, raw.max);

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>The instance pool of which the argument must be an instance; none if it is a number.</summary>
        public Node Pool { get; }

        /// <summary>The least number, or 0.</summary>
        public long Min { get; }

        /// <summary>The greatest number, or 0.</summary>
        public long Max { get; }
    }
}
