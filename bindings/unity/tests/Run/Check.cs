using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Micromach.Tests
{
    /// <summary>Runs every public method of the test classes. Arguments: the tower defence, and its expected hash.</summary>
    internal static class Check
    {
        public static string TowerDefencePath { get; private set; }

        public static string ExpectedHash { get; private set; }

        public static void Equal<T>(T found, T expected)
        {
            if (!EqualityComparer<T>.Default.Equals(found, expected)) throw new InvalidOperationException($"{found} is not {expected}");
        }

        public static void True(bool condition) => Equal(condition, true);

        public static void Contains(string text, string part)
        {
            if (!text.Contains(part, StringComparison.Ordinal)) throw new InvalidOperationException($"\"{text}\" lacks \"{part}\"");
        }

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T expected)
            {
                return expected;
            }
            throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
        }

        public static void Fails(Action action, Status status, string part)
        {
            var error = Throws<MicromachException>(action);
            Equal(error.Status, status);
            Contains(error.Message, part);
        }

        private static int Main(string[] arguments)
        {
            (TowerDefencePath, ExpectedHash) = (arguments[0], arguments[1]);
            Type[] classes = { typeof(WorldTests), typeof(ActionTests), typeof(EntityTests), typeof(GameTests), typeof(UnityTests) };
            int failures = 0;
            foreach (MethodInfo test in classes.SelectMany(it => it.GetMethods(BindingFlags.Public | BindingFlags.Static)))
            {
                try
                {
                    test.Invoke(null, null);
                    Console.WriteLine($"ok     {test.Name}");
                }
                catch (TargetInvocationException failure)
                {
                    failures++;
                    Console.WriteLine($"FAILED {test.Name}: {failure.InnerException}");
                }
            }
            return failures;
        }
    }
}
