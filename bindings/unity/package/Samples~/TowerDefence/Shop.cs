using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Micromach.Samples
{
    /// <summary>A row for each member of a family of actions, and the income. It asks the library for every number.</summary>
    internal sealed class Shop
    {
        // How far the screen looks. These are no rules of the economy.
        private const uint MostAtOnce = 999;
        private const double LongestWait = 3600;

        private readonly Economy economy;
        private readonly Node family, currency, second;
        private readonly List<QuoteLine> lines = new List<QuoteLine>();
        private readonly List<(Node Ware, string One, string WhyNot, string Max, uint Most)> rows = new();
        private World world;
        private (Model Model, ulong Second, long Money, Node End) shownFor;
        private ulong countedFrom;
        private string income = "", away = "";

        public Shop(Economy economy, Node family, Node currency, Node second)
        {
            (this.economy, this.family, this.currency, this.second) = (economy, family, currency, second);
            economy.Stepped += CountIncome;
        }

        // In steps, as the model has it.
        private ulong Second => world.TryGet(second, default, out long steps) && steps > 0 ? (ulong)steps : 1;

        public void Refresh()
        {
            if (economy.World == null) return;
            if (world == null)
            {
                world = economy.World;
                world.Replaced += () => (shownFor, countedFrom, income, away) = (default, world.StepNumber, "", "");
            }
            // Looking ahead takes work, so the rows are not made in every frame.
            var now = (world.Model, world.StepNumber / Second, world.Get(currency), world.End);
            if (now == shownFor) return;
            (shownFor, economy.stepsPerSecond) = (now, Second);
            rows.Clear();
            foreach (string ware in world.Model.MembersOf(family))
            {
                uint most = world.CountFirings(ware, MostAtOnce);
                string name = ware.Substring(ware.LastIndexOf('.') + 1);
                rows.Add(most > 0
                    ? (ware, $"{name} for {Price(ware, 1)}", "", $"max {name}: {most} for {Price(ware, most)}", most)
                    : (ware, $"{name} for {Price(ware, 1)}", WaitFor(ware), "", most));
            }
        }

        public void Draw()
        {
            GUILayout.Label($"{income}    {away}");
            foreach (var (ware, one, whyNot, max, most) in rows)
            {
                GUILayout.BeginHorizontal();
                if (TowerDefence.Button(one, whyNot)) world.Fire(ware);
                if (most > 0 && TowerDefence.Button(max)) world.Fire(ware, times: most);
                GUILayout.EndHorizontal();
            }
        }

        private string Price(Node ware, uint times)
        {
            world.Quote(ware, lines, times: times);
            return string.Join(" and ", lines.Where(it => !it.Taken.IsZero).Select(it => $"{it.Taken} {world.Model.PathOf(it.Pool)}"));
        }

        private string WaitFor(Node ware)
        {
            if (economy.SecondsUntil(ware, LongestWait) is not { } seconds) return "not affordable soon";
            int whole = (int)Math.Ceiling(seconds);
            return $"affordable in {whole / 60}:{whole % 60:00}";
        }

        // Rent comes once a second, so the last step alone would mostly show nothing.
        private void CountIncome()
        {
            if (world == null || economy.StepsBehind > 0 || world.StepNumber < countedFrom + Second) return;
            ulong steps = world.StepNumber - countedFrom;
            Amount earned = world.GetTotal(currency).Earned;
            if (steps == Second) income = $"Income +{earned} a second";
            else if (steps >= 2 * Second) away = $"Earned {earned} in the {steps / Second} seconds away";
            world.ClearTotals();
            countedFrom = world.StepNumber;
        }
    }
}
