using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using static Micromach.Tests.Check;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>Instances for objects that the game owns.</summary>
    internal static class AttachmentTests
    {
        private const string Camps = @"
            pool gold   pool camps of Camp max 4   Camp { pool xp at 1   real pool water   pool tents of Tent }   Tent { pool beds }";

        public static void AnObjectAndItsInstanceFindEachOther()
        {
            Economy economy = Run(Camps);
            var (camp, prefab, shown) = (new GameObject(), new GameObject { name = "Camp" }, 0L);
            prefab.SetActive(false);
            Bind<InstanceSpawner>(economy.gameObject, "camps").prefab = prefab;
            Bind<PoolBinding>(Below(camp), "camps.xp").onValue.AddListener(value => shown = value);
            Instance instance = economy.Attach(camp, "camps", "north", new[] { new FirstValue("camps.xp", 7) });
            Instance unattached = economy.World.Spawn("camps", tag: 1);
            StandIn.Frame();
            Equal((InstanceOf(camp), economy.ObjectOf(instance), economy.ObjectOf(unattached)), (instance, camp, null));
            Equal((shown, Count("Camp"), Errors), (7L, 1, ""));
            Equal(economy.Attach(camp, "camps", "north"), instance);
            // Saves hold this, so it may never change.
            Equal(economy.World.GetTag(instance), 0xA77A_5B71_9D2D_6304);

            List<string> heard = Listen(camp);
            economy.World.Despawn(instance);
            StandIn.Frame();
            True(camp != null && InstanceOf(camp).IsNone && economy.ObjectOf(instance) == null && heard.Single() == "ended");

            instance = economy.Attach(camp, "camps", "north", new[] { new FirstValue("camps.xp", 9) });
            UnityEngine.Object.Destroy(camp);
            StandIn.Frame();
            True(economy.ObjectOf(instance) == null && economy.Attach(new GameObject(), "camps", "north") == instance);
            Equal(economy.World.Get("camps.xp", instance), 9);
        }

        public static void ASceneFindsItsInstancesInANewGameWheneverThatLoads()
        {
            Economy economy = Run(Camps);
            GameObject north = Place(economy.gameObject, "north", "5"), south = Place(economy.gameObject, "south", "6");
            StandIn.Frame();
            economy.World.Add("camps.xp", 10, InstanceOf(south));
            economy.World.Despawn(InstanceOf(north));
            byte[] save = economy.World.Save();

            foreach (bool loadsFirst in new[] { false, true })
            {
                economy = Run(Camps);
                (south, north) = (Place(economy.gameObject, "south", "6"), Place(economy.gameObject, "north", "5"));
                List<string> northHeard = Listen(north), southHeard = Listen(south);
                if (!loadsFirst) StandIn.Frame();
                economy.World.Load(save);
                StandIn.Frame();
                Equal((economy.World.Get("camps.xp", InstanceOf(south)), economy.World.CountInstances("camps")), (16L, 1));
                Equal((InstanceOf(north).IsNone, north != null, northHeard.Last(), southHeard.Last()), (true, true, "ended", "attached"));

                north.SetActive(false);
                economy.World.Reset(0);
                StandIn.Frame();
                Equal((economy.World.Get("camps.xp", InstanceOf(north)), economy.World.Get("camps.xp", InstanceOf(south))), (5L, 6L));
                Equal((northHeard.Last(), Errors), ("attached", ""));
            }
        }

        public static void AnInnerObjectIsAttachedWithinItsOuterOne()
        {
            Economy economy = Run(Camps);
            var tent = new GameObject();
            var inner = tent.AddComponent<InstanceAttachment>();
            (inner.path, inner.id) = ("camps.tents", "tent");
            GameObject camp = Place(economy.gameObject, "north", "1.5e400", "camps.water");
            tent.transform.parent = camp.transform;
            StandIn.Frame();
            Equal((economy.World.GetOuter(InstanceOf(tent)), Errors), (InstanceOf(camp), ""));
            Equal(economy.World.GetBig("camps.water", InstanceOf(camp)), new BigNumber(1.5, 400));

            // A pool that is not nested takes no notice of where its object lies.
            GameObject outpost = Place(camp, "outpost", "2");
            StandIn.Frame();
            Equal((economy.World.Get("camps.xp", InstanceOf(outpost)), economy.World.CountInstances("camps"), Errors), (2L, 2, ""));
        }

        public static void MistakesAreNamedAndBeginNothing()
        {
            Economy economy = Run(Camps);
            GameObject root = economy.gameObject, bare = new GameObject();
            Place(root, "north", "9007199254740993");
            Place(root, "north", "1");
            Place(root, "", "1");
            Place(root, "half", "2.5");
            Place(root, "typo", "1", "camps.px");
            StandIn.Frame();
            foreach (string part in new[] { "\"north\" is taken", "needs an id", "`camps.xp` needs a whole number, not \"2.5\"", "`camps.px`" }) Contains(Errors, part);
            Throws<ArgumentException>(() => economy.Attach(bare, "camps", "north"));
            Fails(() => economy.Attach(bare, "cmaps", "west"), Status.UnknownNode, "`cmaps`");
            True(!bare.TryGetComponent(out InstanceAttachment _) && economy.World.CountInstances("camps") == 1);
            Equal(economy.World.Get("camps.xp", economy.World.Find("camps[1].xp").Instance), (1L << 53) + 1);
        }

        public static void ObjectsMatchTheirInstancesThroughRandomPlay()
        {
            Economy economy = Run(Camps);
            World world = economy.World;
            using Model full = economy.model.Compile(), bare = Model.Compile("bare", "pool gold");
            var (random, objects, tags) = (new Random(1), new GameObject[3], new ulong[3]);
            var heard = new List<string>[3];
            for (int place = 0; place < 3; place++)
            {
                tags[place] = world.GetTag(economy.Attach(objects[place] = new GameObject(), "camps", $"camp {place}"));
                heard[place] = Listen(objects[place]);
            }
            byte[] save = world.Save(), snapshot = new byte[4096];
            world.Snapshot(snapshot);
            void Toggle()
            {
                int place = random.Next(3);
                if (InstanceOf(objects[place]).IsNone) economy.Attach(objects[place], "camps", $"camp {place}");
                else world.Despawn(InstanceOf(objects[place]));
            }

            Action[] actions =
            {
                Toggle,
                Toggle,
                () => save = world.Save(),
                () => world.Load(save),
                () => world.Snapshot(snapshot),
                () => world.Restore(snapshot),
                () => world.Reset(0),
                () => world.Muted = !world.Muted,
                () =>
                {
                    using Transaction deal = world.Begin();
                    for (int count = 0; count < 3; count++) Toggle();
                    if (random.Next(2) == 0) deal.Commit();
                },
                () =>
                {
                    world.Reload(bare);
                    True(InstanceOf(objects[0]).IsNone);
                    world.Reload(full);
                },
            };
            for (int round = 0; round < 1000; round++)
            {
                actions[random.Next(actions.Length)]();
                for (int place = 0; place < 3; place++) Equal(InstanceOf(objects[place]), world.FindTag("camps", tags[place]));
                if (world.Muted || random.Next(2) == 0) continue;
                StandIn.Frame();
                for (int place = 0; place < 3; place++) Equal(heard[place].LastOrDefault() == "attached", !InstanceOf(objects[place]).IsNone);
            }
        }

        private static Instance InstanceOf(GameObject owner) => owner.transform.GetComponentInParent<EconomyEntity>().Instance;

        private static GameObject Below(GameObject parent)
        {
            var child = new GameObject();
            child.transform.parent = parent.transform;
            return child;
        }

        // As a designer would set it up in a scene.
        private static GameObject Place(GameObject parent, string id, string amount, string member = "camps.xp")
        {
            var attachment = Below(parent).AddComponent<InstanceAttachment>();
            (attachment.path, attachment.id) = ("camps", id);
            attachment.firstValues = new[] { new InstanceAttachment.First { path = member, amount = amount } };
            return attachment.gameObject;
        }

        private static List<string> Listen(GameObject owner)
        {
            var heard = new List<string>();
            owner.transform.GetComponentInParent<InstanceAttachment>().onAttached.AddListener(() => heard.Add("attached"));
            owner.transform.GetComponentInParent<EconomyEntity>().onEnded.AddListener(() => heard.Add("ended"));
            return heard;
        }
    }
}
