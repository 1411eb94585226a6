using System;

namespace Micromach
{
    /// <summary>Something that happened. What does not apply to it is 0.</summary>
    public readonly struct WorldEvent
    {
        internal WorldEvent(in mm_event raw)
        {
            Step = raw.step;
            Node = new Node(raw.node);
            Instance = new Instance(raw.instance);
            Tag = raw.tag;
            OldValue = raw.old_value;
            NewValue = raw.new_value;
            Faults = raw.kind == Native.MM_EVENT_FAULT ? (Faults)raw.detail : Faults.None;
            Nth = raw.kind == Native.MM_EVENT_ASSERTION_FAILED ? (int)raw.detail : 0;
        }

        /// <summary>The step in or after which it happened.</summary>
        public ulong Step { get; }

        /// <summary>The node, instance pool, assertion or <c>end</c> concerned.</summary>
        public Node Node { get; }

        /// <summary>The instance that began or ended, or else the one in which the node lies.</summary>
        public Instance Instance { get; }

        /// <summary>The tag that this instance had at the time.</summary>
        public ulong Tag { get; }

        /// <summary>The value before a change.</summary>
        public long OldValue { get; }

        /// <summary>The value after it. The two are equal if only a real pool's fraction changed, or if both are out of range.</summary>
        public long NewValue { get; }

        /// <summary>What went wrong.</summary>
        public Faults Faults { get; }

        /// <summary>Which of the assertions that share a name it is, for <see cref="Model.MessageOf"/>.</summary>
        public int Nth { get; }
    }

    /// <summary>Why a node cannot fire. <see cref="World.ExplainRefusal"/> puts it in words.</summary>
    public readonly struct Refusal : IEquatable<Refusal>
    {
        // Two false `require`s of one action differ only in their words.
        private readonly int hashOfText;

        internal unsafe Refusal(in mm_refusal raw)
        {
            HashCode text = default;
            for (int index = 0; index < raw.text.length; index++) text.Add(raw.text.data[index]);
            hashOfText = raw.text.length == 0 ? 0 : text.ToHashCode();
            Reason = (Reason)raw.reason;
            Node = new Node(raw.node);
            Instance = new Instance(raw.instance);
            Amount = raw.amount;
            AmountBig = new BigNumber(raw.amount_big);
        }

        /// <summary>The reason, or <see cref="Reason.None"/>.</summary>
        public Reason Reason { get; }

        /// <summary>The node that the reason speaks of.</summary>
        public Node Node { get; }

        /// <summary>The instance in which that node lies.</summary>
        public Instance Instance { get; }

        /// <summary>The amount that the reason speaks of, rounded up.</summary>
        public long Amount { get; }

        /// <summary><see cref="Amount"/>, with the fraction and the size that it may have at a real pool.</summary>
        public BigNumber AmountBig { get; }

        /// <inheritdoc/>
        public bool Equals(Refusal other) =>
            Reason == other.Reason && Node == other.Node && Instance == other.Instance && Amount == other.Amount && hashOfText == other.hashOfText;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Refusal other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Reason, Node, Instance, Amount);

        /// <summary>Whether the two say the same.</summary>
        public static bool operator ==(Refusal left, Refusal right) => left.Equals(right);

        /// <summary>Whether the two differ.</summary>
        public static bool operator !=(Refusal left, Refusal right) => !left.Equals(right);
    }

    /// <summary>An error or a warning about a model's text.</summary>
    public sealed class Diagnostic
    {
        internal Diagnostic(in mm_diagnostic raw)
        {
            Severity = (Severity)raw.severity;
            Code = Text.Of(raw.code);
            File = Text.Of(raw.file);
            Line = (int)raw.line;
            Column = (int)raw.column;
            Message = Text.Of(raw.message);
            Help = Text.Of(raw.help);
            Rendered = Text.Of(raw.rendered);
            MissingSource = Text.Of(raw.missing_source);
        }

        /// <summary>Whether the model still compiles.</summary>
        public Severity Severity { get; }

        /// <summary>Such as <c>E012</c>. It stays the same between releases.</summary>
        public string Code { get; }

        /// <summary>The source's name.</summary>
        public string File { get; }

        /// <summary>From 1.</summary>
        public int Line { get; }

        /// <summary>From 1, in characters.</summary>
        public int Column { get; }

        /// <summary>What is wrong, in one line.</summary>
        public string Message { get; }

        /// <summary>How to put it right; empty where that is not known.</summary>
        public string Help { get; }

        /// <summary>All of the above with the line of source, for a console.</summary>
        public string Rendered { get; }

        /// <summary>The name under which a missing used file or table must be passed; empty for any other diagnostic.</summary>
        public string MissingSource { get; }

        /// <inheritdoc/>
        public override string ToString() => Rendered;
    }

    /// <summary>What a load or reload did to one node.</summary>
    public sealed class Change
    {
        internal Change(in mm_change raw)
        {
            Kind = (ChangeKind)raw.kind;
            Path = Text.Of(raw.path);
            OldPath = Text.Of(raw.old_path);
            Amount = raw.amount;
            AmountBig = new BigNumber(raw.amount_big);
            Key = Text.Of(raw.key);
            Instances = (long)raw.instances;
            Description = Text.Of(raw.text);
        }

        /// <summary>What happened.</summary>
        public ChangeKind Kind { get; }

        /// <summary>The node's path: in the old model if it is gone, and otherwise in the new.</summary>
        public string Path { get; }

        /// <summary>The path that a renamed node had; otherwise empty.</summary>
        public string OldPath { get; }

        /// <summary>The amount that its kind speaks of.</summary>
        public long Amount { get; }

        /// <summary><see cref="Amount"/>, with the fraction and the size that a real pool may hold.</summary>
        public BigNumber AmountBig { get; }

        /// <summary>The key, if the node is a choice; otherwise empty.</summary>
        public string Key { get; }

        /// <summary>How many instances it concerns, if the node is a member of an instance pool.</summary>
        public long Instances { get; }

        /// <summary>The change in words.</summary>
        public string Description { get; }

        /// <inheritdoc/>
        public override string ToString() => Description;
    }

    /// <summary>The state of a node that is gone, kept until a model has its path again.</summary>
    public sealed class Parked
    {
        internal Parked(in mm_parked raw)
        {
            Path = Text.Of(raw.path);
            Amount = raw.amount;
            AmountBig = new BigNumber(raw.amount_big);
            Key = Text.Of(raw.key);
            Description = Text.Of(raw.text);
        }

        /// <summary>The node's path.</summary>
        public string Path { get; }

        /// <summary>What it holds in all.</summary>
        public long Amount { get; }

        /// <summary><see cref="Amount"/>, with the fraction and the size that a real pool may hold.</summary>
        public BigNumber AmountBig { get; }

        /// <summary>The key, if the node is a choice; otherwise empty.</summary>
        public string Key { get; }

        /// <summary>The same in words.</summary>
        public string Description { get; }

        /// <inheritdoc/>
        public override string ToString() => Description;
    }

    /// <summary>A node or a <c>let</c>, for an inspector.</summary>
    public sealed class NodeInfo
    {
        internal NodeInfo(in mm_node_info raw)
        {
            Node = new Node(raw.node);
            Path = Text.Of(raw.path);
            Kind = (NodeKind)raw.kind;
            Modifiers = (Modifiers)raw.modifiers;
            Unit = Text.Of(raw.unit);
            Definition = Text.Of(raw.definition);
            InstancePool = new Node(raw.instance_pool);
            File = Text.Of(raw.file);
            Line = (int)raw.line;
            Column = (int)raw.column;
        }

        /// <summary>Its handle.</summary>
        public Node Node { get; }

        /// <summary>Its dotted path.</summary>
        public string Path { get; }

        /// <summary>What it is.</summary>
        public NodeKind Kind { get; }

        /// <summary>The modifiers in force.</summary>
        public Modifiers Modifiers { get; }

        /// <summary>Its units as written, or empty.</summary>
        public string Unit { get; }

        /// <summary>The definition of an instance pool's instances; empty for every other node.</summary>
        public string Definition { get; }

        /// <summary>The innermost instance pool that it is a member of, if any.</summary>
        public Node InstancePool { get; }

        /// <summary>The name of the source that declares it.</summary>
        public string File { get; }

        /// <summary>From 1.</summary>
        public int Line { get; }

        /// <summary>From 1, in characters.</summary>
        public int Column { get; }

        /// <inheritdoc/>
        public override string ToString() => Path;
    }
}
