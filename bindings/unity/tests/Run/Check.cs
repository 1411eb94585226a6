using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Micromach.Tests
{
    /// <summary>
    /// Runs every public method of the test classes. Arguments: the sample's Resources, and the tower defence's hash; or none where there is
    /// no native library.
    /// </summary>
    internal static class Check
    {
        public static string SampleFolder { get; private set; }

        public static string TowerDefencePath => $"{SampleFolder}/TowerDefence.mmach";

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
            Domain.Reload();
            if (arguments.Length == 0) return Run(typeof(NoLibraryTests));
            (SampleFolder, ExpectedHash) = (arguments[0], arguments[1]);
            return Run(
                typeof(WorldTests), typeof(ActionTests), typeof(ShopApiTests), typeof(TransactionTests), typeof(EntityTests), typeof(GameTests),
                typeof(UnityTests), typeof(TimeTests), typeof(AttachmentTests), typeof(GarbageTests), typeof(SampleTests), typeof(PlayModeTests),
                typeof(BuildTests));
        }

        private static int Run(params Type[] classes)
        {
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
