using System;

namespace Micromach
{
    /// <summary>Why a call failed.</summary>
    public enum Status
    {
        /// <summary>The call succeeded.</summary>
        Ok = 0,
        /// <summary>A pointer that must not be null is null.</summary>
        NullArgument = Native.MM_ERROR_NULL_ARGUMENT,
        /// <summary>A count is negative, an option is out of range, or text is not UTF-8.</summary>
        InvalidArgument = Native.MM_ERROR_INVALID_ARGUMENT,
        /// <summary>The span is too small.</summary>
        BufferTooSmall = Native.MM_ERROR_BUFFER_TOO_SMALL,
        /// <summary>The system refused to give more memory.</summary>
        OutOfMemory = Native.MM_ERROR_OUT_OF_MEMORY,
        /// <summary>The library met a bug of its own, and the world, if any, is now poisoned.</summary>
        Panic = Native.MM_ERROR_PANIC,
        /// <summary>The world refuses all work after a panic, until it is loaded or restored.</summary>
        Poisoned = Native.MM_ERROR_POISONED,
        /// <summary>The model has errors.</summary>
        Compile = Native.MM_ERROR_COMPILE,
        /// <summary>The model has nothing with this handle or path.</summary>
        UnknownNode = Native.MM_ERROR_UNKNOWN_NODE,
        /// <summary>The instance has ended, or never was.</summary>
        UnknownInstance = Native.MM_ERROR_UNKNOWN_INSTANCE,
        /// <summary>The node lies in an instance pool, and no instance of that pool was given.</summary>
        NeedsInstance = Native.MM_ERROR_NEEDS_INSTANCE,
        /// <summary>Only a <c>user</c> node can be activated or fired.</summary>
        NotUser = Native.MM_ERROR_NOT_USER,
        /// <summary>The node is not a pool.</summary>
        NotPool = Native.MM_ERROR_NOT_POOL,
        /// <summary>The node is not an instance pool.</summary>
        NotInstancePool = Native.MM_ERROR_NOT_INSTANCE_POOL,
        /// <summary>The amount would lie outside the pool's <c>min</c> and <c>max</c>.</summary>
        OutOfBounds = Native.MM_ERROR_OUT_OF_BOUNDS,
        /// <summary>The state would need more than the world's memory budget.</summary>
        OverBudget = Native.MM_ERROR_OVER_BUDGET,
        /// <summary>The bytes are not a save, or it is cut short or damaged.</summary>
        BadSave = Native.MM_ERROR_BAD_SAVE,
        /// <summary>The save is in the format of a later release.</summary>
        NewerSave = Native.MM_ERROR_NEWER_SAVE,
        /// <summary>The bytes are not a whole snapshot made under this program.</summary>
        BadSnapshot = Native.MM_ERROR_BAD_SNAPSHOT,
        /// <summary>A failure that has no number of its own.</summary>
        Other = Native.MM_ERROR_OTHER,
        /// <summary>The save is another game's: it has state, and not one path in common with the model.</summary>
        ForeignSave = Native.MM_ERROR_FOREIGN_SAVE,
        /// <summary>The node was given too many or too few arguments. An action with parameters cannot be activated.</summary>
        ArgumentCount = Native.MM_ERROR_ARGUMENT_COUNT,
        /// <summary>An argument is not a number within its parameter's bounds, or not an instance of its pool.</summary>
        BadArgument = Native.MM_ERROR_BAD_ARGUMENT,
        /// <summary>The node is not a choice.</summary>
        NotChoice = Native.MM_ERROR_NOT_CHOICE,
        /// <summary>The model keeps no totals for the node.</summary>
        NoTotals = Native.MM_ERROR_NO_TOTALS,
        /// <summary>A first value is not for a plain pool of the instance that is to begin.</summary>
        NotMember = Native.MM_ERROR_NOT_MEMBER,
        /// <summary>The call cannot be made while a transaction is open.</summary>
        InTransaction = Native.MM_ERROR_IN_TRANSACTION,
        /// <summary>The transaction is not open.</summary>
        NoTransaction = Native.MM_ERROR_NO_TRANSACTION,
        /// <summary>An override has a path or a number that the model does not allow.</summary>
        BadOverride = Native.MM_ERROR_BAD_OVERRIDE,
    }

    /// <summary>How competition for resources and room is settled.</summary>
    public enum Policy
    {
        /// <summary>Competition for resources and room is settled by lot.</summary>
        Fair = (int)Native.MM_POLICY_FAIR,
        /// <summary>Competition is settled by the order of the text, and older instances go first.</summary>
        Ordered = (int)Native.MM_POLICY_ORDERED,
    }

    /// <summary>How grave a diagnostic is.</summary>
    public enum Severity
    {
        /// <summary>The model does not compile.</summary>
        Error = (int)Native.MM_SEVERITY_ERROR,
        /// <summary>The model compiles, but may not do what its author meant.</summary>
        Warning = (int)Native.MM_SEVERITY_WARNING,
    }

    /// <summary>What a load or reload did to a node.</summary>
    public enum ChangeKind
    {
        /// <summary>The node is new, and starts with the amount.</summary>
        Added = (int)Native.MM_CHANGE_ADDED,
        /// <summary>What cannot be parked is lost, such as a node that held nothing, a waiting request or a remainder.</summary>
        Dropped = (int)Native.MM_CHANGE_DROPPED,
        /// <summary>The node has the state of its old path, and holds the amount.</summary>
        Renamed = (int)Native.MM_CHANGE_RENAMED,
        /// <summary>The pool is a tuning value, and takes its new <c>at</c>, which is the amount.</summary>
        Retuned = (int)Native.MM_CHANGE_RETUNED,
        /// <summary>The pool keeps the amount, which is above its <c>max</c>.</summary>
        AboveMax = (int)Native.MM_CHANGE_ABOVE_MAX,
        /// <summary>The pool keeps the amount, which is below its <c>min</c>.</summary>
        BelowMin = (int)Native.MM_CHANGE_BELOW_MIN,
        /// <summary>The node is gone or holds nothing now. Its state, which held the amount, is parked.</summary>
        Parked = (int)Native.MM_CHANGE_PARKED,
        /// <summary>The node has its parked state back, which is the amount.</summary>
        Returned = (int)Native.MM_CHANGE_RETURNED,
        /// <summary>The node has become another kind of pool, delay or gate, and holds the amount.</summary>
        Converted = (int)Native.MM_CHANGE_CONVERTED,
    }

    /// <summary>What has gone wrong, while the game went on.</summary>
    [Flags]
    public enum Faults
    {
        /// <summary>Nothing.</summary>
        None = 0,
        /// <summary>A value did not fit in 64 bits, or a flow was cut short by the greatest amount.</summary>
        Overflow = (int)Native.MM_FAULT_OVERFLOW,
        /// <summary>A division by zero or another undefined result, which gave 0.</summary>
        Undefined = (int)Native.MM_FAULT_UNDEFINED,
        /// <summary>A gate could not hand on all that it held.</summary>
        Jam = (int)Native.MM_FAULT_JAM,
        /// <summary>An instance pool or a long delay had no room within the memory budget.</summary>
        Budget = (int)Native.MM_FAULT_BUDGET,
        /// <summary><c>roll</c> was asked for more than 10,000 dice.</summary>
        Dice = (int)Native.MM_FAULT_DICE,
        /// <summary>An assertion was false.</summary>
        Assertion = (int)Native.MM_FAULT_ASSERTION,
    }

    /// <summary>Why a firing is refused.</summary>
    public enum Reason
    {
        /// <summary>The firing was not refused.</summary>
        None = (int)Native.MM_REASON_NONE,
        /// <summary>The <c>end</c> that the node names is true.</summary>
        Ended = (int)Native.MM_REASON_ENDED,
        /// <summary>A condition from the node is false.</summary>
        Condition = (int)Native.MM_REASON_CONDITION,
        /// <summary>The pool lacks the amount.</summary>
        Lacking = (int)Native.MM_REASON_LACKING,
        /// <summary>The pool has no room for the amount more.</summary>
        NoRoom = (int)Native.MM_REASON_NO_ROOM,
        /// <summary>A flow of the node has an interval, and time stands still during a firing.</summary>
        Closed = (int)Native.MM_REASON_CLOSED,
        /// <summary>The node has nothing to move.</summary>
        NothingToMove = (int)Native.MM_REASON_NOTHING_TO_MOVE,
        /// <summary>A flow's rate, or a command or condition of an action, is undefined, as after a division by zero.</summary>
        Undefined = (int)Native.MM_REASON_UNDEFINED,
        /// <summary>A <c>require</c> is false. <see cref="World.ExplainRefusal"/> gives its own words, if it has any.</summary>
        Required = (int)Native.MM_REASON_REQUIRED,
        /// <summary>A <c>set</c> would leave the pool outside its bounds, or give the choice a word that is no key.</summary>
        OutOfBounds = (int)Native.MM_REASON_OUT_OF_BOUNDS,
        /// <summary>A command names an instance that has ended.</summary>
        InstanceEnded = (int)Native.MM_REASON_INSTANCE_ENDED,
        /// <summary>A subscript names no member of its family.</summary>
        NoMember = (int)Native.MM_REASON_NO_MEMBER,
        /// <summary>A <c>do</c> has an argument that its parameter does not allow.</summary>
        BadArgument = (int)Native.MM_REASON_BAD_ARGUMENT,
        /// <summary>A reason that has no number of its own.</summary>
        Other = (int)Native.MM_REASON_OTHER,
    }

    /// <summary>What a node is.</summary>
    public enum NodeKind
    {
        /// <summary>A <c>pool</c>, which may be an instance pool.</summary>
        Pool = (int)Native.MM_KIND_POOL,
        /// <summary>A <c>source</c>.</summary>
        Source = (int)Native.MM_KIND_SOURCE,
        /// <summary>A <c>drain</c>.</summary>
        Drain = (int)Native.MM_KIND_DRAIN,
        /// <summary>A <c>gate</c>.</summary>
        Gate = (int)Native.MM_KIND_GATE,
        /// <summary>A <c>converter</c>.</summary>
        Converter = (int)Native.MM_KIND_CONVERTER,
        /// <summary>A <c>delay</c>.</summary>
        Delay = (int)Native.MM_KIND_DELAY,
        /// <summary>A <c>let</c>.</summary>
        Let = (int)Native.MM_KIND_LET,
        /// <summary>A <c>choice</c>.</summary>
        Choice = (int)Native.MM_KIND_CHOICE,
        /// <summary>An <c>action</c>.</summary>
        Action = (int)Native.MM_KIND_ACTION,
    }

    /// <summary>The modifiers in force on a node.</summary>
    [Flags]
    public enum Modifiers
    {
        /// <summary>None of the others.</summary>
        None = 0,
        /// <summary><c>user</c>. A node without this flag or the next two is <c>passive</c>.</summary>
        User = (int)Native.MM_MODIFIER_USER,
        /// <summary><c>auto</c>.</summary>
        Auto = (int)Native.MM_MODIFIER_AUTO,
        /// <summary><c>start</c>.</summary>
        Start = (int)Native.MM_MODIFIER_START,
        /// <summary><c>push</c> rather than <c>pull</c>.</summary>
        Push = (int)Native.MM_MODIFIER_PUSH,
        /// <summary><c>all</c> rather than <c>any</c>.</summary>
        All = (int)Native.MM_MODIFIER_ALL,
        /// <summary><c>instant</c>.</summary>
        Instant = (int)Native.MM_MODIFIER_INSTANT,
        /// <summary><c>random</c>.</summary>
        Random = (int)Native.MM_MODIFIER_RANDOM,
        /// <summary><c>real</c>.</summary>
        Real = (int)Native.MM_MODIFIER_REAL,
    }
}
