namespace Micromach
{
    /// <summary>What one pool of a new instance starts with, in place of its <c>at</c>.</summary>
    public readonly struct FirstValue
    {
        /// <summary>A whole number, for a member such as <c>towers.level</c>.</summary>
        public FirstValue(Node member, long amount) => (Member, Raw) = (member, new mm_first { member = member.Handle, amount = amount });

        /// <summary>Any number, for a real pool. Any other gets the whole part.</summary>
        public FirstValue(Node member, BigNumber amount) => (Member, Raw) = (member, new mm_first { member = member.Handle, amount_big = amount.Raw });

        internal Node Member { get; }

        internal mm_first Raw { get; }
    }
}
