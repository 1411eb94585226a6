namespace Micromach
{
    /// <summary>
    /// A component that holds more than Unity serializes. With scene reload off, the editor keeps the same objects from one Play to
    /// the next, and restores only their serialized fields.
    /// </summary>
    internal interface IKeepsPlayState
    {
        /// <summary>Makes all the rest as new, the listeners that scripts have added too. It invokes no event.</summary>
        void ForgetPlay();
    }
}
