using System;
using System.IO;
using System.Linq;
using Micromach;

// Holds the constants to the runtime, and prints their paths.
internal static class Game
{
    private static void Main()
    {
        using var model = Model.Compile(new Source("nasty.mm", File.ReadAllBytes("nasty.mm")), File.ReadAllBytes);
        using var world = new World(model);
        Require(world.Get(NastyNames.Gold) == 7, "gold");
        Require(world.Get(NastyNames.StockIronOre) == 5, "a family's member");
        Require(world.Get(NastyNames.Cell2) == 22, "a subscript");
        Require(model.MembersOf(NastyNames.Buy).Length == 6, "a family");
        Require(model.PathOf(NastyNames.Won) == "won", "an end");
        Require(model.PathOf(NastyNames.ToString_) == "ToString", "an inherited name");

        Node[] constants = typeof(NastyNames).GetFields().Select(field => (Node)field.GetValue(null)).ToArray();
        foreach (NodeInfo info in model.Nodes) Require(constants.Count(it => it == info.Node) == 1, info.Path);
        foreach (Node constant in constants) Console.WriteLine(constant);
    }

    private static void Require(bool holds, string what)
    {
        if (!holds) throw new InvalidOperationException($"wrong constant for {what}");
    }
}
