using System;
using System.Runtime.InteropServices;

namespace Micromach
{
    public sealed unsafe partial class World
    {
        /// <summary>Why the last firing, or the last question about one, was refused, if it was.</summary>
        public Refusal Refusal => new Refusal(LastRefusal());

        /// <summary>Asks a <c>user</c> node to act in the next step.</summary>
        public void Activate(Node node, Instance instance = default)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_activate(world.Raw, node.Handle, instance.Handle), node);
        }

        /// <summary>Fires a <c>user</c> node at once, until it is refused, and gives how many firings succeeded.</summary>
        public uint Fire(Node node, Instance instance = default, uint times = 1)
        {
            using var world = owner.Lease();
            uint fired;
            Check(Native.mm_world_fire(world.Raw, node.Handle, instance.Handle, times, &fired), node);
            return fired;
        }

        /// <summary>Whether a <c>user</c> node would fire now.</summary>
        public bool CanFire(Node node, Instance instance = default)
        {
            using var world = owner.Lease();
            uint can;
            Check(Native.mm_world_can_fire(world.Raw, node.Handle, instance.Handle, &can), node);
            return can != 0;
        }

        /// <summary><see cref="Fire"/>, with one argument for each of an action's parameters.</summary>
        public uint FireWith(Node action, ReadOnlySpan<Argument> arguments, Instance instance = default, uint times = 1)
        {
            using var world = owner.Lease();
            uint fired;
            fixed (Argument* first = &MemoryMarshal.GetReference(arguments))
            {
                Check(Native.mm_world_fire_with(world.Raw, action.Handle, instance.Handle, (mm_argument*)first, (uint)arguments.Length, times, &fired), action);
            }
            return fired;
        }

        /// <summary><see cref="CanFire"/>, with arguments.</summary>
        public bool CanFireWith(Node action, ReadOnlySpan<Argument> arguments, Instance instance = default)
        {
            using var world = owner.Lease();
            uint can;
            fixed (Argument* first = &MemoryMarshal.GetReference(arguments))
            {
                Check(Native.mm_world_can_fire_with(world.Raw, action.Handle, instance.Handle, (mm_argument*)first, (uint)arguments.Length, &can), action);
            }
            return can != 0;
        }

        /// <summary><see cref="Refusal"/> in words, such as "`gold` lacks 5" or a <c>require</c>'s own; empty if there is none.</summary>
        public string ExplainRefusal()
        {
            // The text is the world's, so that must live until it has been copied.
            using var world = owner.Lease();
            return Text.Of(LastRefusal().text);
        }

        private mm_refusal LastRefusal()
        {
            using var world = owner.Lease();
            mm_refusal refusal;
            Check(Native.mm_world_refusal(world.Raw, &refusal, (uint)sizeof(mm_refusal)));
            return refusal;
        }
    }
}
