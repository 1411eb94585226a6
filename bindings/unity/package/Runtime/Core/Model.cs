using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Micromach
{
    /// <summary>One file of a model, or a table if its name ends in <c>.csv</c> or <c>.tsv</c>.</summary>
    public readonly struct Source
    {
        /// <summary>A file's bytes as an editor saved them, and what diagnostics call it.</summary>
        public Source(string name, byte[] bytes) => (Name, Bytes) = (name, bytes);

        /// <summary>A file's text, and what diagnostics call it.</summary>
        public Source(string name, string text) : this(name, Encoding.UTF8.GetBytes(text)) { }

        /// <summary>What diagnostics call it, with <c>/</c> between folders.</summary>
        public string Name { get; }

        /// <summary>Its contents.</summary>
        public byte[] Bytes { get; }
    }

    /// <summary>A compiled model. It never changes, and may serve many worlds, on any threads.</summary>
    public sealed unsafe class Model : IDisposable
    {
        private NodeInfo[]? nodes;

        private Model(ProgramOwner owner, IReadOnlyList<Diagnostic> warnings) => (Owner, Warnings) = (owner, warnings);

        /// <summary>What is legal in the model but probably not meant.</summary>
        public IReadOnlyList<Diagnostic> Warnings { get; }

        /// <summary>Equal for two models that run alike, on every platform.</summary>
        public ulong Fingerprint
        {
            get
            {
                using var program = Owner.Lease();
                return Native.mm_program_fingerprint(program.Raw);
            }
        }

        /// <summary>Every node in the order of the text, then every <c>let</c>.</summary>
        public IReadOnlyList<NodeInfo> Nodes => nodes ??= ListNodes();

        internal ProgramOwner Owner { get; }

        /// <summary>Compiles sources, read in order as one text.</summary>
        /// <exception cref="CompileException">The model has errors.</exception>
        public static Model Compile(params Source[] sources) => Make(null, sources);

        /// <summary>Compiles a model of one file.</summary>
        /// <exception cref="CompileException">The model has errors.</exception>
        public static Model Compile(string name, string text) => Compile(new Source(name, text));

        /// <summary>Compiles a model with the files and tables that it uses.</summary>
        /// <param name="source">The model's own file.</param>
        /// <param name="fetch">Gives the bytes of a file, or null if there is none. It is asked once for each name.</param>
        /// <exception cref="CompileException">The model has errors, or a file is missing.</exception>
        public static Model Compile(Source source, Func<string, byte[]?> fetch)
        {
            var (sources, asked) = (new List<Source> { source }, new HashSet<string> { "" });
            // A used file may use others, so this can take several rounds.
            while (true)
            {
                try
                {
                    return Compile(sources.ToArray());
                }
                catch (CompileException failure)
                {
                    int known = sources.Count;
                    foreach (string name in failure.Diagnostics.Select(it => it.MissingSource).Where(asked.Add))
                    {
                        if (fetch(name) is { } bytes) sources.Add(new Source(name, bytes));
                    }
                    if (sources.Count == known) throw;
                }
            }
        }

        /// <summary>A new model: this one and a further section, as if after <c>modify</c>.</summary>
        /// <exception cref="CompileException">The model has errors.</exception>
        public Model Amend(params Source[] sources)
        {
            using var program = Owner.Lease();
            return Make(program.Raw, sources);
        }

        /// <summary>A new model with other numbers, and a fingerprint of its own. Of two for one place, the later counts.</summary>
        /// <exception cref="MicromachException">A path is unknown, or a number breaks the model. The message names the path.</exception>
        public Model WithOverrides(params Override[] overrides)
        {
            using var program = Owner.Lease();
            using var pins = new Pins();
            mm_override[] given = Array.ConvertAll(overrides, it =>
            {
                byte[] path = Encoding.UTF8.GetBytes(it.Path ?? ""), number = Encoding.UTF8.GetBytes(it.Number ?? "");
                return new mm_override { path = pins.Add(path), path_length = (ulong)path.Length, number = pins.Add(number), number_length = (ulong)number.Length };
            });
            mm_program* changed = null;
            mm_report* made = null;
            int status;
            fixed (mm_override* first = given) status = Native.mm_program_with_overrides(program.Raw, first, (uint)given.Length, &changed, &made);
            return Adopt(status, changed, made);
        }

        /// <summary>A new model whose worlds keep totals for these pools and delays, or families of them. It plays, hashes and saves alike.</summary>
        /// <exception cref="MicromachException">One of them is unknown, or is no pool.</exception>
        public Model WithTotals(params Node[] pools)
        {
            using var program = Owner.Lease();
            ulong[] handles = Array.ConvertAll(pools, it => it.Handle);
            mm_program* counting = null;
            mm_report* made = null;
            int status;
            fixed (ulong* first = handles) status = Native.mm_program_with_totals(program.Raw, first, (uint)handles.Length, &counting, &made);
            // The library sees only the hash of a path that it does not know.
            if (status == Native.MM_ERROR_UNKNOWN_NODE && Array.Find(pools, it => InfoOf(it) == null && MembersOf(it).Length == 0).Path is { } path)
            {
                Native.mm_report_free(made);
                throw new MicromachException(Status.UnknownNode, $"the model has no `{path}` to keep totals for");
            }
            return Adopt(status, counting, made);
        }

        /// <summary>Has all its worlds run native code in place of the interpreter, with the same results.</summary>
        /// <param name="code">What the function in a file from <c>micromach export c</c> gives.</param>
        /// <returns>False if the code is for another fingerprint or version, or is null. The interpreter then goes on.</returns>
        public bool UseNative(IntPtr code)
        {
            using var program = Owner.Lease();
            uint isUsed;
            return Native.mm_program_use_native(program.Raw, (mm_native*)code, &isUsed) == Native.MM_OK && isUsed != 0;
        }

        /// <summary>Describes a node or <c>let</c>; null if the model lacks it. A <c>ref</c> leads to what it is bound to.</summary>
        public NodeInfo? InfoOf(Node node)
        {
            using var program = Owner.Lease();
            mm_node_info info;
            return Native.mm_program_node(program.Raw, node.Handle, &info, (uint)sizeof(mm_node_info)) == Native.MM_OK ? new NodeInfo(info) : null;
        }

        /// <summary>The path of a node, <c>let</c>, assertion or <c>end</c>; empty if the model lacks it.</summary>
        public string PathOf(Node node)
        {
            using var program = Owner.Lease();
            ulong size = 1;
            _ = Native.mm_program_path(program.Raw, node.Handle, null, 0, &size);
            fixed (byte* text = new byte[size])
            {
                _ = Native.mm_program_path(program.Raw, node.Handle, text, size, null);
                return Text.Of(text);
            }
        }

        /// <summary>The message of an <c>end</c> or an assertion; empty if the model lacks it.</summary>
        public string MessageOf(Node node, int nth = 0)
        {
            using var program = Owner.Lease();
            ulong size = 1;
            _ = Native.mm_program_message(program.Raw, node.Handle, (uint)nth, null, 0, &size);
            fixed (byte* text = new byte[size])
            {
                _ = Native.mm_program_message(program.Raw, node.Handle, (uint)nth, text, size, null);
                return Text.Of(text);
            }
        }

        /// <summary>The paths of a family's members, such as <c>stock.iron</c> or <c>cell[3]</c>; empty if the model lacks it.</summary>
        public string[] MembersOf(Node family) => ListOf<mm_text, string>(family, Native.mm_program_members, Text.Of);

        /// <summary>A choice's keys in the order of its table; empty for anything else.</summary>
        public string[] KeysOf(Node choice) => ListOf<mm_text, string>(choice, Native.mm_program_keys, Text.Of);

        /// <summary>An action's parameters; empty for anything else.</summary>
        public Parameter[] ParametersOf(Node action) =>
            ListOf<mm_parameter, Parameter>(action, Native.mm_program_parameters, it => new Parameter(it));

        /// <summary>Gives it up. Worlds that run it go on.</summary>
        public void Dispose() => Owner.Dispose();

        /// <summary>A further owner of the same program, which outlives this one's disposal.</summary>
        internal Model Share()
        {
            using var program = Owner.Lease();
            return new Model(new ProgramOwner(Native.mm_program_share(program.Raw)), Warnings);
        }

        private static Model Make(mm_program* amended, Source[] sources)
        {
            Library.CheckVersion();
            using var pins = new Pins();
            mm_source[] given = Array.ConvertAll(sources, source =>
            {
                byte[] name = Encoding.UTF8.GetBytes(source.Name);
                byte[] bytes = source.Bytes ?? throw new ArgumentNullException(nameof(sources), $"{source.Name} has no bytes");
                return new mm_source { name = pins.Add(name), name_length = (ulong)name.Length, bytes = pins.Add(bytes), size = (ulong)bytes.Length };
            });
            fixed (mm_source* first = given) return Make(amended, first, (uint)given.Length);
        }

        private static Model Make(mm_program* amended, mm_source* sources, uint count)
        {
            mm_program* program = null;
            mm_report* made = null;
            int status = amended == null
                ? Native.mm_program_compile(sources, count, &program, &made)
                : Native.mm_program_amend(amended, sources, count, &program, &made);
            return Adopt(status, program, made);
        }

        private static Model Adopt(int status, mm_program* program, mm_report* made)
        {
            using var report = new Report(made);
            report.ThrowUnlessOk(status);
            return new Model(new ProgramOwner(program), report.Diagnostics());
        }

        private delegate int Lister<T>(mm_program* program, ulong node, T* items, uint capacity, uint stride, uint* count) where T : unmanaged;

        private TItem[] ListOf<TRaw, TItem>(Node node, Lister<TRaw> list, Converter<TRaw, TItem> copy) where TRaw : unmanaged
        {
            // The texts are the program's, so that must live until they have been copied.
            using var program = Owner.Lease();
            uint count = 0, size = (uint)sizeof(TRaw);
            _ = list(program.Raw, node.Handle, null, 0, size, &count);
            var found = new TRaw[count];
            fixed (TRaw* first = found) _ = list(program.Raw, node.Handle, first, count, size, &count);
            return Array.ConvertAll(found, copy);
        }

        private NodeInfo[] ListNodes()
        {
            using var program = Owner.Lease();
            uint count = 0, size = (uint)sizeof(mm_node_info);
            _ = Native.mm_program_nodes(program.Raw, null, 0, size, &count);
            var found = new mm_node_info[count];
            fixed (mm_node_info* first = found) _ = Native.mm_program_nodes(program.Raw, first, count, size, &count);
            return Array.ConvertAll(found, it => new NodeInfo(it));
        }
    }
}
