using System;
using System.Collections.Generic;
using System.Linq;
using static Micromach.Tests.Check;
using static Micromach.Tests.WorldTests;

namespace Micromach.Tests
{
    /// <summary>Totals, quotes, counts, waits, overrides and first values. The rules behind them are tested in Rust.</summary>
    internal static class ShopApiTests
    {
        private const long Odd = (1L << 53) + 1;

        private const string Market = @"
            let rate = 3   auto source mine   pool gold max 100   dig: mine -rate-> gold   pool farms
            user action buy { gold -10 + farms-> drain   source --> farms }
            user action gamble(n in 1..9) { source -n + 6 dice-> gold }";

        private const string Vault = @"
            let price = 9007199254740993   pool gold   real pool dust   Box { pool coins at 4   real pool sand }   pool boxes of Box max 2
            user action mint { source -price-> gold   source -0.0625-> dust }";

        public static void TotalsTellWhatCameWentAndWasLost()
        {
            using World world = Counting(Market, "gold");
            world.Advance(41);
            world.Fire("buy", times: 2);
            var totals = new List<Total> { default };
            world.GetTotals("gold", totals);
            Total dug = totals.Single(it => it.Cause == "dig"), all = world.GetTotal("gold");
            Equal($"{dug.Earned} {dug.Lost} {totals.Single(it => it.Cause == "buy").Spent}", "99 24 21");
            Equal((all.Earned, all.Spent.Whole, all.Cause.IsNone), (dug.Earned, 21L, true));
            Equal((world.GetTotal("gold", Period.LastStep).Lost.Whole, world.GetTotal("gold", Period.LastFiring).Spent.Whole), (3L, 21L));
            world.ClearTotals();
            True(world.GetTotal("gold").Earned.IsZero);
            Fails(() => world.GetTotals("farms", totals), Status.NoTotals, "`farms`");
            Fails(() => world.Model.WithTotals("gold", "glod"), Status.UnknownNode, "`glod`");
            Fails(() => world.Model.WithTotals("mine"), Status.NotPool, "`mine`");
        }

        public static void AButtonIsQuotedCountedAndAwaited()
        {
            using World world = Start(Market);
            world.Set("gold", 25);
            var (lines, hash) = (new List<QuoteLine>(), world.Hash);
            Equal((world.Quote("buy", lines, times: 3), world.Refusal.Reason), (2u, Reason.Lacking));
            Equal($"{lines.Single(it => it.Pool == "gold").Taken} {lines.Single(it => it.Pool == "farms").Given}", "33 3");
            world.Quote("gamble", lines, arguments: new Argument[] { 2 });
            True(lines.Single().Taken.IsZero && lines[0].Given.Least.Whole < lines[0].Given.Most?.Whole);
            Equal($"{lines[0].Given}", "3 to 8");
            Equal((world.CountFirings("buy", 99), world.CountFirings("buy", 1), world.Hash), (2u, 1u, hash));

            world.Set("gold", 0);
            True(world.StepsUntil("buy", 99, 999) is { IsFound: true, Steps: 4 } && world.StepsUntil("buy", 3, 999) is { IsFound: false, Steps: 3 });
            Fails(() => world.Quote("biy", lines), Status.UnknownNode, "`biy`");
            Fails(() => world.CountFirings("buy", unchecked((uint)-5)), Status.InvalidArgument, "negative");
        }

        public static void AmountsAreNotRounded()
        {
            using World world = Counting(Vault, "gold", "dust");
            var lines = new List<QuoteLine>();
            world.Quote("mint", lines);
            Equal(string.Join(" ", lines.Select(it => it.Given.Least.ToString(null, System.Globalization.CultureInfo.InvariantCulture)).OrderBy(it => it.Length)), $"0.0625 {Odd}");
            world.Fire("mint");
            Amount dust = world.GetTotal("dust").Earned;
            Equal((world.GetTotal("gold").Earned.Whole, dust.Big, dust.IsZero), (Odd, world.GetBig("dust"), false));
            world.AddBig("dust", new BigNumber(2, 400));
            Equal($"{world.GetTotal("dust").Earned}", "2e400");

            Instance box = world.SpawnWith("boxes", new[] { new FirstValue("boxes.coins", Odd), new FirstValue("boxes.sand", new BigNumber(1.5, 400)) });
            Equal((world.Get("boxes.coins", box), world.GetBig("boxes.sand", box)), (Odd, new BigNumber(1.5, 400)));
            using Model dearer = world.Model.WithOverrides(new Override("price", Odd + 2));
            world.Reload(dearer);
            Equal(world.Get("price"), Odd + 2);
        }

        public static void OverridesGiveAnotherModelOrNameTheirPath()
        {
            using Model model = Model.Compile(new Source("shop.mmach", ActionTests.Shop), new Source("items.csv", ActionTests.Items));
            using Model sale = model.WithOverrides(new Override("items.ore.price", 9), new Override("items.ore.price", 0.5m));
            using var world = new World(sale);
            Equal(world.CountFirings("buy.ore", 99, arguments: new Argument[] { 1 }), 5u);
            True(sale.Fingerprint != model.Fingerprint);
            Fails(() => model.WithOverrides(new Override("items.öre.price", 1)), Status.BadOverride, "items.öre.price");
            Fails(() => model.WithOverrides(new Override("items.ore.price", "1,5")), Status.BadOverride, "items.ore.price");
        }

        public static void ABadFirstValueBeginsNothing()
        {
            using World world = Start(Vault);
            Fails(() => world.SpawnWith("boxes", new[] { new FirstValue("boxes.coins", 1), new FirstValue("boxes.cions", 1) }), Status.UnknownNode, "`boxes.cions`");
            Fails(() => world.SpawnWith("boxes", new[] { new FirstValue("gold", 1) }), Status.NotMember, "`gold`");
            Fails(() => world.SpawnWith("boxes", new[] { new FirstValue("boxes.coins", -1) }), Status.OutOfBounds, "coins");
            Equal((world.CountInstances("boxes"), world.FindTag("boxes", 7).IsNone), (0, true));
            Instance box = world.SpawnWith("boxes", new[] { new FirstValue("boxes.coins", 0) }, tag: 7);
            Equal((world.FindTag("boxes", 7), world.Get("boxes.coins", box)), (box, 0L));
        }

        private static World Counting(string text, params Node[] pools)
        {
            using Model plain = Model.Compile("market.mmach", text), counting = plain.WithTotals(pools);
            return new World(counting);
        }
    }
}
