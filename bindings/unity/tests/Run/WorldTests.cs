using System;
using System.Collections.Generic;
using System.Linq;
using static Micromach.Tests.Check;

namespace Micromach.Tests
{
    /// <summary>Each call of the engine-free layer. The rules behind them are tested in C and Rust.</summary>
    internal static class WorldTests
    {
        internal const string Forge = @"
            auto source mine   pool gold max 100   mine -3-> gold   let half = gold / 2
            user instant converter smith   pool swords   gold -10-> smith   smith --> swords
            pool camps of Camp max 4   Camp() { pool xp at 1   pool tents of Tent max 2 }   Tent() { pool beds }
            end won : swords >= 3 ""Une armée""";

        internal static World Start(string text = Forge, uint? eventCapacity = null)
        {
            using Model model = Model.Compile("forge.mmach", text);
            return new World(model, eventCapacity: eventCapacity);
        }

        public static void ErrorsComeWithTheirPlaces()
        {
            var failure = Throws<CompileException>(() => Model.Compile(new Source("a", "pool gold"), new Source("é", "\ngolf --> gold")));
            Diagnostic error = failure.Diagnostics.Single();
            Equal((error.Severity, error.File, error.Line, error.Column), (Severity.Error, "é", 2, 1));
            Contains(error.Help, "gold");
            Contains(failure.Message, error.Code);
            using Model warned = Model.Compile("w", "pool gold  drain tax  gold --> tax");
            Equal(warned.Warnings[0].Severity, Severity.Warning);
            Fails(() => _ = new World(warned, memoryBudget: 1), Status.OverBudget, "budget");
        }

        public static void AModelListsItsNodes()
        {
            using Model model = Model.Compile("forge.mmach", Forge);
            using Model amended = model.Amend(new Source("mod", "pool größe"));
            NodeInfo smith = amended.Nodes.Single(it => it.Node == "smith");
            True(smith.Kind == NodeKind.Converter && smith.Modifiers.HasFlag(Modifiers.User) && smith.Line == 3);
            True(amended.Nodes.Single(it => it.Path == "camps.xp").InstancePool == "camps");
            Equal((amended.PathOf("größe"), model.PathOf("größe")), ("größe", ""));
            Equal(model.MessageOf("won"), "Une armée");
            True(model.Fingerprint != amended.Fingerprint && Library.SimulationVersion > 0);
        }

        public static void ValuesFollowStepsAndFirings()
        {
            using World world = Start();
            world.Step();
            Equal((world.Advance(2), world.StepNumber), (2ul, 3ul));
            Equal((world.Get("gold"), world.GetReal("half"), world.GetCapacity("gold")), (9L, 4.5, 100L));
            True(!world.CanFire("smith") && world.Refusal.Reason == Reason.Lacking && world.Refusal.Node == "gold");
            world.Set("gold", 20);
            world.Add("gold", 5);
            Equal((world.Fire("smith", times: 9), world.ExplainRefusal()), (2u, "`gold` lacks 5"));
            world.Add("gold", 5);
            world.Activate("smith");
            world.Step();
            True(world.End == "won");
            world.Reset(5);
            True(world.End.IsNone && world.Seed == 5 && world.Policy == Policy.Fair);
        }

        public static void FailuresNameTheirCause()
        {
            World world = Start();
            Fails(() => world.Get("glod"), Status.UnknownNode, "the model has no `glod`");
            Fails(() => world.Get(new string('g', 1000)), Status.UnknownNode, "ggg`");
            Fails(() => world.Set("gold", -5), Status.OutOfBounds, "`gold` cannot hold -5");
            Fails(() => world.Load(new byte[64]), Status.BadSave, "save");
            Fails(() => world.Snapshot(new byte[1]), Status.BufferTooSmall, "buffer");
            True(!world.TryGet("glod", default, out _));
            world.Dispose();
            world.Dispose();
            Throws<ObjectDisposedException>(world.Step);
        }

        public static void InstancesHaveMembersAndTags()
        {
            using World world = Start();
            world.Reserve("camps", 4);
            Instance first = world.Spawn("camps", 7), second = world.Spawn("camps");
            Equal(world.GetOuter(world.Spawn("camps.tents", outer: second)), second);
            world.Set("camps.xp", 5, second);
            world.SetTag(second, 8);
            Equal((world.Find("camps[2].xp").Instance, world.GetNumber(second), world.GetTag(second)), (second, 2ul, 8ul));
            var (camps, xp) = (new Instance[4], new long[4]);
            Equal((world.GetInstances("camps", camps), world.GetAll("camps.xp", xp)), (2, 2));
            Equal((camps[0], xp[0], xp[1]), (first, 1L, 5L));
            world.Despawn(first);
            True(!world.IsAlive(first) && world.CountInstances("camps") == 1);
        }

        public static void PollRaisesEachKindOfEvent()
        {
            using World world = Start(Forge + " assert poor : swords < 1 \"Rich\"  auto source s  pool p  s -1 / p-> p");
            var heard = new List<string>();
            world.Changed += it => heard.Add($"{it.OldValue}>{it.NewValue}");
            world.Acted += it => heard.Add(world.Model.PathOf(it.Node));
            world.Began += it => world.Despawn(it.Instance);
            world.Ended += it => heard.Add($"tag {it.Tag}");
            world.Faulted += it => heard.Add($"{it.Faults}");
            world.AssertionFailed += it => heard.Add(world.Model.MessageOf(it.Node, it.Nth));
            world.EndReached += it => heard.Add($"end {it.Step}");
            world.Watch("gold");
            world.Step();
            world.Unwatch("gold");
            world.Spawn("camps", 7);
            world.Poll();
            world.Watch("smith");
            world.Set("gold", 10);
            world.Fire("smith");
            world.Set("swords", 3);
            world.Poll();
            Equal(string.Join(", ", heard.Distinct().OrderBy(it => it, StringComparer.Ordinal)), "0>3, Rich, Undefined, end 1, smith, tag 7");
            Equal(world.Faults, Faults.Undefined | Faults.Assertion);
            world.ClearFaults();
            Equal(world.Faults, Faults.None);
        }

        public static void AHandlerMayThrowOrDispose()
        {
            World world = Start();
            int heard = 0;
            world.Set("camps", 3);
            world.Began += _ =>
            {
                if (++heard == 1) throw new FormatException();
                world.Dispose();
            };
            Throws<FormatException>(world.Poll);
            world.Poll();
            Equal(heard, 2);
        }

        public static void StateIsCopiedAndCarriedOver()
        {
            using World world = Start();
            world.Step();
            using World copy = world.Clone();
            byte[] save = world.Save(), snapshot = new byte[world.SnapshotSize];
            Equal(world.Snapshot(snapshot), snapshot.Length);
            world.Step();
            True(world.Hash != copy.Hash);
            world.Restore(snapshot);
            Equal(world.Hash, copy.Hash);

            using (Model next = Model.Compile("next", "pool coins was gold")) world.Reload(next);
            world.Reload(world.Model);
            Change renamed = world.Load(save).Single(it => it.Kind == ChangeKind.Renamed);
            Equal((renamed.OldPath, renamed.Path, renamed.Amount, world.Model.Nodes.Count), ("gold", "coins", 3L, 1));
        }

        public static void ParkedStateIsListedAndForgotten()
        {
            using World world = Start(), other = Start("pool stars");
            using Model bare = Model.Compile("bare", "pool gold");
            world.Set("swords", 2);
            byte[] save = world.Save();
            using World later = World.FromSave(bare, save, out var changes, memoryBudget: 5000);
            Equal(changes.Single(it => it.Path == "swords").Kind, ChangeKind.Parked);
            Equal(later.GetParked().Single(it => it.Path == "swords").Amount, 2L);
            Equal(later.GetParked().Single(it => it.Path == "swords").AmountBig, new BigNumber(2, 0));
            Equal(changes.Single(it => it.Path == "swords").AmountBig, new BigNumber(2, 0));
            True(later.Forget("swords") && !later.Forget("swords"));
            later.Load(save);
            later.ForgetAll();
            Equal((later.GetParked().Count, later.MemoryBudget), (0, 5000ul));
            Fails(() => other.Load(save), Status.ForeignSave, "another game");
        }

        public static void NegativeCountsAreRefused()
        {
            using World world = Start();
            world.Set("gold", 20);
            ulong before = world.Hash, wide = unchecked((ulong)-5);
            uint narrow = unchecked((uint)-5);
            Action[] calls =
            {
                () => world.Advance(wide),
                () => world.Advance(1, wide),
                () => world.Fire("smith", times: narrow),
                () => world.Reserve("camps", narrow),
                () => _ = new World(world.Model, eventCapacity: narrow),
                () => _ = new World(world.Model, memoryBudget: wide),
                () => World.FromSave(world.Model, world.Save(), out _, eventCapacity: narrow),
                () => World.FromSave(world.Model, world.Save(), out _, memoryBudget: wide),
            };
            foreach (Action call in calls) Fails(call, Status.InvalidArgument, "is negative: -5");
            Equal(world.Hash, before);
        }

        public static void AWorldOutlivesItsModelsFinalizer()
        {
            using World world = new World(Model.Compile("forge.mmach", Forge));
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Equal(world.Model.MessageOf("won"), "Une armée");
        }
    }
}
