using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>The components and the calls of a shop make no garbage.</summary>
    internal static class GarbageTests
    {
        private const string Town = @"
            auto source mine   pool gold   mine -3-> gold   real pool dust   mine -0.5-> dust   let half = gold / 2
            user action buy(n in 1..9) { gold -n * 1000000000-> drain }
            user action tip { gold -2 dice-> drain }
            Camp { pool xp   auto source drill   drill --> xp }   pool camps of Camp at 1 max 9";

        public static void NoComponentMakesGarbage()
        {
            Economy economy = Run(Town);
            var (root, camp, heard) = (economy.gameObject, new GameObject(), 0);
            var prefab = new GameObject { name = "Camp" };
            prefab.SetActive(false);
            Bind<PoolBinding>(prefab, "camps.xp");
            Bind<InstanceSpawner>(root, "camps").prefab = prefab;
            foreach (string path in new[] { "gold", "dust", "half" }) Bind<PoolBinding>(root, path).onValue.AddListener(_ => heard++);
            FireBinding button = Bind<FireBinding>(root, "buy");
            button.arguments = new long[] { 2 };
            button.onCanFire.AddListener(_ => heard++);
            economy.Attach(camp, "camps", "north");
            Bind<PoolBinding>(camp, "camps.xp");
            byte[] snapshot = new byte[4096];

            long Garbage()
            {
                StandIn.Garbage = heard = 0;
                for (int frame = 0; frame < 300; frame++)
                {
                    if (frame % 50 == 0) StandIn.Background(60, isAsleep: true);
                    if (frame % 20 == 0) economy.World.Restore(snapshot.AsSpan(0, economy.World.Snapshot(snapshot)));
                    StandIn.Frame(0.125f);
                }
                return StandIn.Garbage;
            }

            Garbage();
            Equal((Garbage(), Errors), (0L, ""));
            True(heard >= 1200);
            // A component that is added to the package belongs in this scene.
            foreach (Type type in typeof(Economy).Assembly.GetTypes().Where(it => it.IsSubclassOf(typeof(MonoBehaviour))))
            {
                True(Resources.FindObjectsOfTypeAll<MonoBehaviour>().Select(type.IsInstanceOfType).Contains(true));
            }

            // A text that somebody reads is seen by the counter.
            button.onReason.AddListener(_ => { });
            True(Garbage() > 0);
            button.onReason.RemoveAllListeners();
            Equal(Garbage(), 0);
        }

        public static void TheCallsOfAShopMakeNoGarbage()
        {
            Economy economy = Run(Town);
            economy.totals = new[] { "gold" };
            World world = economy.World;
            var (lines, totals, camp) = (new List<QuoteLine>(), new List<Total>(), new GameObject());
            var (firsts, two) = (new FirstValue[1], new Argument[] { 2 });
            economy.Attach(camp, "camps", "north");
            camp.TryGetComponent(out EconomyEntity entity);

            long Garbage()
            {
                long before = GC.GetAllocatedBytesForCurrentThread(), sum = 0;
                for (int round = 0; round < 100; round++)
                {
                    world.Step();
                    sum += world.Quote("tip", lines, times: 2) + world.CountFirings("buy", 9, arguments: two) + lines[0].Taken.Least.Whole;
                    sum += (long)world.StepsUntil("buy", 10, 10, arguments: two).Steps + (long)(economy.SecondsUntil("tip", 1) ?? 0);
                    world.GetTotals("gold", totals, Period.LastStep);
                    sum += world.GetTotal("gold").Earned.Whole;
                    world.ClearTotals();
                    using Transaction deal = world.Begin();
                    firsts[0] = new FirstValue("camps.xp", 10 * round);
                    Instance made = world.SpawnWith("camps", firsts, tag: 5);
                    if (world.FindTag("camps", 5) == made) world.Despawn(made);
                    world.Despawn(entity.Instance);
                    if (economy.ObjectOf(economy.Attach(camp, "camps", "north", firsts)) == camp && round % 2 == 0) deal.Commit();
                }
                long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
                True(sum > 0);
                return garbage;
            }

            Garbage();
            // The camp is that of the last round to be committed, after one more step.
            Equal((Garbage(), world.Get("camps.xp", entity.Instance)), (0L, 981L));
        }
    }
}
