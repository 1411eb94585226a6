using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using static Micromach.Tests.Check;

namespace Micromach.Tests
{
    /// <summary>Tables, families, choices, actions with arguments and real amounts.</summary>
    internal static class ActionTests
    {
        internal const string Items = "item,price\nore,2\nrope,0.25";
        internal const string Shop = @"
            table items = ""items.csv""   choice last of items   real pool gold at 2.75 max 1e500   let worth = 2 * gold
            Hero { pool xp }   pool heroes of Hero
            for item in items {
              user action buy[item](n in 1..9) {
                require gold >= n * item.price ""Too dear""   require gold < 1e100 ""Too rich""
                gold -n * item.price-> drain   set last = item
              }
            }
            user action train(hero in heroes, n in 1..5) { source -n-> hero.xp   require hero.xp < 6 ""Too wise"" }";

        public static void UsedFilesAreFetchedOnce()
        {
            var (main, asked) = (new Source("game/main.mmach", "use \"parts/shop.mmach\""), new List<string>());
            var files = new Dictionary<string, string> { ["game/parts/shop.mmach"] = Shop };
            byte[] Fetch(string name)
            {
                asked.Add(name);
                return files.TryGetValue(name, out string text) ? Encoding.UTF8.GetBytes(text) : null;
            }

            Equal(Throws<CompileException>(() => Model.Compile(main, Fetch)).Diagnostics[0].MissingSource, "game/parts/items.csv");
            Equal(string.Join(" ", asked), "game/parts/shop.mmach game/parts/items.csv");
            files["game/parts/items.csv"] = Items;
            using Model model = Model.Compile(main, Fetch);
            Equal((string.Join(" ", model.MembersOf("buy")), string.Join(" ", model.KeysOf("last"))), ("buy.ore buy.rope", "ore rope"));
            Parameter[] parameters = model.ParametersOf("train");
            True(parameters[0].Pool == "heroes" && parameters[1] is { Name: "n", Min: 1, Max: 5, Pool: { IsNone: true } });
            True(model.InfoOf("train").Kind == NodeKind.Action && model.InfoOf("buy") == null && model.KeysOf("gold").Length == 0);
        }

        public static void ARefusalHasARealShortfall()
        {
            using Model model = Model.Compile("a.mmach", "real pool gold at 0.75  user action buy { gold --> drain }");
            using var world = new World(model);
            True(!world.CanFire("buy"));
            Equal((world.Refusal.Amount, world.Refusal.AmountBig, world.ExplainRefusal()), (1L, new BigNumber(2.5, -1), "`gold` lacks 0.25"));
        }

        public static void AnActionIsFiredWithArguments()
        {
            using World world = Start();
            Equal((world.FireWith("buy.rope", new Argument[] { 3 }, times: 9), world.GetChoice("last")), (3u, "rope"));
            Equal((world.Refusal.Reason, world.ExplainRefusal()), (Reason.Required, "Too dear"));
            Instance hero = world.Spawn("heroes");
            ReadOnlySpan<Argument> arguments = stackalloc Argument[] { hero, 4 };
            True(world.CanFireWith("train", arguments) && world.FireWith("train", arguments) == 1 && !world.CanFireWith("train", arguments));
            Equal((world.Get("heroes.xp", hero), world.ExplainRefusal()), (4L, "Too wise"));
            Fails(() => world.Fire("train"), Status.ArgumentCount, "2 arguments");
            Fails(() => world.FireWith("train", new Argument[] { hero, 6 }), Status.BadArgument, "argument 2");
            Fails(() => world.GetChoice("gold"), Status.NotChoice, "`gold`");
            Fails(() => world.Fire("buy"), Status.UnknownNode, "is a family");
        }

        public static void ARealAmountHasAMantissaAndAnExponent()
        {
            using World world = Start();
            Equal((world.GetBig("gold"), world.GetCapacityBig("gold"), world.GetCapacityBig("heroes")), (new BigNumber(2.75), new BigNumber(1, 500), null));
            world.SetBig("gold", new BigNumber(15, 399));
            world.AddBig("gold", world.GetBig("gold"));
            Equal(world.GetBig("gold"), new BigNumber(3, 400));
            Fails(() => world.SetBig("gold", new BigNumber(1, 501)), Status.OutOfBounds, "more than 1e500");
            Fails(() => world.AddBig("gold", new BigNumber(double.NaN)), Status.InvalidArgument, "not finite");
            Equal(string.Format(CultureInfo.InvariantCulture, "{0:N0} {1:N0}", new BigNumber(1.2344, 3), new BigNumber(9.9999, 20)), "1,234 1e21");
        }

        private static World Start()
        {
            using Model model = Model.Compile(new Source("shop.mmach", Shop), new Source("items.csv", Items));
            return new World(model);
        }
    }
}
