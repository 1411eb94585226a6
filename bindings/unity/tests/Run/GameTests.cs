using System;
using System.IO;
using System.Runtime.InteropServices;
using static Micromach.Tests.Check;

namespace Micromach.Tests
{
    /// <summary>The engine-free layer on the tower defence.</summary>
    internal static class GameTests
    {
        private static World Start()
        {
            using Model model = Model.Compile(new Source("tower_defence.mm", File.ReadAllBytes(TowerDefencePath)));
            return new World(model, seed: 7);
        }

        // `../../test` gives the same seed and script to `micromach run`.
        public static void TheHashIsThatOfTheCommand()
        {
            using World world = Start();
            world.Fire("buyTower", times: 2);
            world.Advance(200);
            world.Add("gold", 50);
            var (upgrade, tower) = world.Find("towers[2].upgrade");
            world.Activate(upgrade, tower);
            for (int step = 0; step < 300; step++) world.Step();
            Equal($"{world.Hash:x16}", ExpectedHash);
        }

        public static void NativeCodeRunsUntilTheModelChanges()
        {
            using World world = Start(), plain = Start();
            True(!world.Model.UseNative(IntPtr.Zero) && !world.IsNative);
            True(world.Model.UseNative(TowerDefenceNative()));
            for (int step = 0; step < 200; step++)
            {
                world.Step();
                plain.Step();
            }
            Equal((world.IsNative, plain.IsNative, world.Hash), (true, false, plain.Hash));

            using Model patched = world.Model.Amend(new Source("patch.mmach", "pool souvenirs"));
            True(!patched.UseNative(TowerDefenceNative()));
            world.Reload(patched);
            True(!world.IsNative);
        }

        // `../../test` exports and builds it.
        [DllImport("tower_defence", EntryPoint = "tower_defence_native")]
        [DefaultDllImportSearchPaths(DllImportSearchPath.SafeDirectories)]
        private static extern IntPtr TowerDefenceNative();

        // `../../test` takes `Smithy` from the README.
        public static void TheReadmesExampleRuns()
        {
            string printed = "";
            Smithy.Play(line => printed += line + ";");
            Equal(printed, "`gold` lacks 1;swords: 1;three cost 30;one in 1 step;earned 30, enough for 3;gold: 39;");
        }

        public static void TenThousandFramesMakeNoGarbage()
        {
            using World world = Start();
            int changes = 0, made = 0, ends = 0;
            using var creeps = new EntityMap<int>(world, "creeps", _ => made++, _ => { });
            var (towers, health, start, snapshot) = (new Instance[8], new long[32], new byte[8192], new byte[8192]);
            world.Snapshot(start);
            world.Watch("gold");
            world.Changed += _ => changes++;
            world.EndReached += _ =>
            {
                ends++;
                world.Restore(start);
            };

            long Garbage(int frames)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int frame = 0; frame < frames; frame++)
                {
                    if (world.CanFire("buyTower") || world.Refusal.Amount == 0) world.Fire("buyTower");
                    foreach (Instance tower in towers.AsSpan(0, world.GetInstances("towers", towers)))
                    {
                        if (world.Get("towers.level", tower) < 5) world.Fire("towers.upgrade", tower);
                    }
                    world.Step();
                    world.GetAll("creeps.health", health);
                    world.Snapshot(snapshot);
                    _ = world.Hash;
                    world.Poll();
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }

            Garbage(2000); // Until the map has grown, and everything is compiled.
            changes = made = ends = 0;
            Equal(Garbage(10_000), 0);
            True(changes > 100 && made > 100 && ends > 1);

            // The counter does see a single small object on this runtime.
            long counted = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(world.Model.PathOf("gold"));
            True(GC.GetAllocatedBytesForCurrentThread() > counted);
        }
    }
}
