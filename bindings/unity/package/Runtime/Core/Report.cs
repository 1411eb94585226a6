using System;

namespace Micromach
{
    /// <summary>A report of the library's, while it is copied into managed objects.</summary>
    internal readonly unsafe ref struct Report
    {
        private readonly mm_report* raw;

        public Report(mm_report* owned) => raw = owned;

        public void ThrowUnlessOk(int status)
        {
            if (status == Native.MM_OK) return;
            string message = Text.Of(Native.mm_report_text(raw, null));
            throw status == Native.MM_ERROR_COMPILE
                ? new CompileException(message, Diagnostics())
                : new MicromachException((Status)status, message);
        }

        public Diagnostic[] Diagnostics()
        {
            uint count = 0, size = (uint)sizeof(mm_diagnostic);
            _ = Native.mm_report_diagnostics(raw, null, 0, size, &count);
            var found = new mm_diagnostic[count];
            fixed (mm_diagnostic* first = found) _ = Native.mm_report_diagnostics(raw, first, count, size, &count);
            return Array.ConvertAll(found, it => new Diagnostic(it));
        }

        public Change[] Changes()
        {
            uint count = 0, size = (uint)sizeof(mm_change);
            _ = Native.mm_report_changes(raw, null, 0, size, &count);
            var found = new mm_change[count];
            fixed (mm_change* first = found) _ = Native.mm_report_changes(raw, first, count, size, &count);
            return Array.ConvertAll(found, it => new Change(it));
        }

        public void Dispose() => Native.mm_report_free(raw);
    }
}
