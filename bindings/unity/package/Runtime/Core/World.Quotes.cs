using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Micromach
{
    /// <summary>What would leave one pool or delay, and arrive there.</summary>
    public readonly struct QuoteLine
    {
        internal QuoteLine(in mm_quote_line raw) =>
            (Pool, Instance, Taken, Given) = (new Node(raw.pool), new Instance(raw.instance), new AmountRange(raw.taken), new AmountRange(raw.given));

        /// <summary>The pool or delay.</summary>
        public Node Pool { get; }

        /// <summary>The instance in which it lies.</summary>
        public Instance Instance { get; }

        /// <summary>What would leave.</summary>
        public AmountRange Taken { get; }

        /// <summary>What would arrive.</summary>
        public AmountRange Given { get; }
    }

    /// <summary>What <see cref="World.StepsUntil"/> finds.</summary>
    public readonly struct Wait
    {
        internal Wait(bool isFound, ulong steps) => (IsFound, Steps) = (isFound, steps);

        /// <summary>Whether the node could be fired within the steps and the work that were allowed.</summary>
        public bool IsFound { get; }

        /// <summary>If so, the steps until then, which are 0 if it can be now. Otherwise, the steps within which it cannot.</summary>
        public ulong Steps { get; }
    }

    public sealed unsafe partial class World
    {
        private mm_quote_line[] quoted = Array.Empty<mm_quote_line>();

        /// <summary>
        /// Fills a list with what firing a <c>user</c> node so many times would take and give, whether or not that can be afforded.
        /// It changes nothing, and reveals no draw.
        /// </summary>
        /// <returns>How many of the firings would succeed, however the dice fall. <see cref="Refusal"/> says why that is not all.</returns>
        public uint Quote(Node node, List<QuoteLine> lines, Instance instance = default, uint times = 1, ReadOnlySpan<Argument> arguments = default)
        {
            if (lines == null) throw new ArgumentNullException(nameof(lines));
            using var world = owner.Lease();
            uint possible, count = 0;
            int status;
            do
            {
                if (quoted.Length < count) quoted = new mm_quote_line[2 * count];
                fixed (Argument* given = &MemoryMarshal.GetReference(arguments))
                fixed (mm_quote_line* first = quoted)
                {
                    status = Native.mm_world_quote(world.Raw, node.Handle, instance.Handle, (mm_argument*)given, (uint)arguments.Length,
                        times, &possible, first, (uint)quoted.Length, (uint)sizeof(mm_quote_line), &count);
                }
            } while (status == Native.MM_ERROR_BUFFER_TOO_SMALL && quoted.Length < count);
            Check(status, node);
            lines.Clear();
            for (int index = 0; index < count; index++) lines.Add(new QuoteLine(quoted[index]));
            return possible;
        }

        /// <summary>How many times a <c>user</c> node can be fired now, up to <paramref name="most"/>, however the dice fall.</summary>
        public uint CountFirings(Node node, uint most, Instance instance = default, ReadOnlySpan<Argument> arguments = default)
        {
            using var world = owner.Lease();
            uint possible;
            fixed (Argument* given = &MemoryMarshal.GetReference(arguments))
            {
                Check(Native.mm_world_count_firings(world.Raw, node.Handle, instance.Handle, (mm_argument*)given, (uint)arguments.Length, most, &possible), node);
            }
            return possible;
        }

        /// <summary>
        /// Looks up to <paramref name="steps"/> ahead for the first step after which a <c>user</c> node could be fired, if the player
        /// did nothing. It changes nothing. <paramref name="work"/> is as for <see cref="Advance"/>.
        /// </summary>
        public Wait StepsUntil(Node node, ulong steps, ulong work, Instance instance = default, ReadOnlySpan<Argument> arguments = default)
        {
            using var world = owner.Lease();
            ulong wait;
            uint found;
            fixed (Argument* given = &MemoryMarshal.GetReference(arguments))
            {
                Check(Native.mm_world_steps_until(world.Raw, node.Handle, instance.Handle, (mm_argument*)given, (uint)arguments.Length, steps, work, &wait, &found), node);
            }
            return new Wait(found != 0, wait);
        }
    }
}
