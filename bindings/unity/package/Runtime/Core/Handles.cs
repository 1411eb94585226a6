using System;
using System.Text;

namespace Micromach
{
    /// <summary>A node, <c>let</c>, assertion or <c>end</c>. It holds in every world, through reload and load.</summary>
    public readonly struct Node : IEquatable<Node>
    {
        private const int LongestOnStack = 256;

        /// <summary>The node with a path such as <c>gold</c> or <c>towers.xp</c>, whether or not a model has it.</summary>
        public unsafe Node(string path)
        {
            Path = path ?? throw new ArgumentNullException(nameof(path));
            int length = Encoding.UTF8.GetByteCount(path);
            Span<byte> bytes = length <= LongestOnStack ? stackalloc byte[LongestOnStack] : new byte[length];
            Encoding.UTF8.GetBytes(path.AsSpan(), bytes);
            fixed (byte* first = bytes) Handle = Native.mm_node_from_path(first, (ulong)length);
        }

        internal Node(ulong handle) => (Handle, Path) = (handle, null);

        /// <summary>The hash of its path, or 0 for no node.</summary>
        public ulong Handle { get; }

        /// <summary>Whether it stands for no node, as the default does.</summary>
        public bool IsNone => Handle == 0;

        /// <summary>The path that it was made from. For a node that the library gave, it is null: see <see cref="Model.PathOf"/>.</summary>
        public string? Path { get; }

        /// <inheritdoc cref="Node(string)"/>
        public static implicit operator Node(string path) => new Node(path);

        /// <summary>Whether the two have the same path.</summary>
        public static bool operator ==(Node left, Node right) => left.Equals(right);

        /// <summary>Whether the two have different paths.</summary>
        public static bool operator !=(Node left, Node right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Node other) => Handle == other.Handle;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Node other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Handle.GetHashCode();

        /// <summary>The path that it was made from, or else its handle; see <see cref="Model.PathOf"/>.</summary>
        public override string ToString() => Path ?? $"node {Handle:x16}";
    }

    /// <summary>An instance in an instance pool. It holds through reload and load, until the instance ends.</summary>
    public readonly struct Instance : IEquatable<Instance>
    {
        /// <summary>The instance with a handle that the game has kept.</summary>
        public Instance(ulong handle) => Handle = handle;

        /// <summary>Its handle, or 0 for no instance.</summary>
        public ulong Handle { get; }

        /// <summary>Whether it stands for no instance, as the default does.</summary>
        public bool IsNone => Handle == 0;

        /// <summary>Whether the two are the same instance.</summary>
        public static bool operator ==(Instance left, Instance right) => left.Equals(right);

        /// <summary>Whether the two are different instances.</summary>
        public static bool operator !=(Instance left, Instance right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Instance other) => Handle == other.Handle;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Instance other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Handle.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"instance {Handle:x}";
    }
}
