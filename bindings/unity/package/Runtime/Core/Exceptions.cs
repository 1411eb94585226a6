using System;
using System.Collections.Generic;

namespace Micromach
{
    /// <summary>A call failed. The message names the cause.</summary>
    public class MicromachException : Exception
    {
        internal MicromachException(Status status, string message) : base(message) => Status = status;

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    /// <summary>A model has errors. The message shows them all, each with its line of source.</summary>
    public sealed class CompileException : MicromachException
    {
        internal CompileException(string message, IReadOnlyList<Diagnostic> diagnostics)
            : base(Status.Compile, message) => Diagnostics = diagnostics;

        /// <summary>The errors and warnings, in the order of the text.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }
    }
}
