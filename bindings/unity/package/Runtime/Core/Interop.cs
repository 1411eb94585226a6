using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Micromach
{
    /// <summary>Owns something that the library has made.</summary>
    internal abstract unsafe class Owner<T> : SafeHandle where T : unmanaged
    {
        protected Owner(T* owned) : base(IntPtr.Zero, true) => SetHandle((IntPtr)owned);

        public override bool IsInvalid => handle == IntPtr.Zero;

        public Lease<T> Lease() => new Lease<T>(this);
    }

    /// <summary>Keeps the finalizer and other threads from freeing an owner during a call.</summary>
    internal readonly unsafe ref struct Lease<T> where T : unmanaged
    {
        private readonly SafeHandle owner;

        public Lease(SafeHandle owner)
        {
            bool added = false;
            owner.DangerousAddRef(ref added);
            this.owner = owner;
        }

        public T* Raw => (T*)owner.DangerousGetHandle();

        public void Dispose() => owner.DangerousRelease();
    }

    internal sealed unsafe class ProgramOwner : Owner<mm_program>
    {
        public ProgramOwner(mm_program* owned) : base(owned) { }

        protected override bool ReleaseHandle()
        {
            Native.mm_program_free((mm_program*)handle);
            return true;
        }
    }

    internal sealed unsafe class WorldOwner : Owner<mm_world>
    {
        public WorldOwner(mm_world* owned) : base(owned) { }

        protected override bool ReleaseHandle()
        {
            Native.mm_world_free((mm_world*)handle);
            return true;
        }
    }

    /// <summary>Keeps arrays where they are during a call.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> pins = new List<GCHandle>();

        public byte* Add(byte[] bytes)
        {
            pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return (byte*)pins[pins.Count - 1].AddrOfPinnedObject();
        }

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
        }
    }

    internal static unsafe class Text
    {
        public static string Of(mm_text text) => Encoding.UTF8.GetString(text.data, (int)text.length);

        public static string Of(byte* terminated) => Marshal.PtrToStringUTF8((IntPtr)terminated);
    }

    /// <summary>The native library's versions.</summary>
    public static unsafe class Library
    {
        /// <summary>Its release, such as "0.1.0".</summary>
        public static string Version => Text.Of(Native.mm_version());

        /// <summary>Peers in lockstep compare this, and <see cref="Model.Fingerprint"/>.</summary>
        public static uint SimulationVersion => Native.mm_simulation_version();

        // Unity keeps a plugin loaded until it quits, so an updated package can meet the old library.
        internal static void CheckVersion()
        {
            if (Native.mm_abi_version() < Native.MM_ABI_VERSION)
            {
                throw new MicromachException(Status.Other, $"the native library, {Version}, is older than this package");
            }
        }
    }
}
