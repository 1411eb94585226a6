using System.Linq;
using System.Reflection;
using Micromach.Samples;
using UnityEditor;
using static Micromach.Tests.Stage;

namespace Micromach.Tests
{
    /// <summary>The static state of the package's scripts, which a domain reload makes anew.</summary>
    internal static class Domain
    {
        private const BindingFlags Static = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        private static readonly Assembly Editor = EditorType("EconomyImporter").Assembly;
        private static (FieldInfo Field, object Value)[] first;

        /// <summary>The static fields that can change, but for the compiler's caches of delegates.</summary>
        public static FieldInfo[] Variables => new[] { typeof(World).Assembly, typeof(Economy).Assembly, Editor }
            .SelectMany(it => it.GetTypes())
            .Concat(typeof(TowerDefence).Assembly.GetTypes().Where(it => it.Namespace == typeof(TowerDefence).Namespace))
            .Where(it => !it.Name.StartsWith('<'))
            .SelectMany(it => it.GetFields(Static))
            .Where(it => !it.IsLiteral && !it.IsInitOnly)
            .ToArray();

        /// <summary>The first call must come before any script has run.</summary>
        public static void Reload()
        {
            first ??= Variables.Select(it => (it, it.GetValue(null))).ToArray();
            foreach (var (field, value) in first) field.SetValue(null, value);
            EditorApplication.ForgetListeners();
            foreach (MethodInfo method in Editor.GetTypes().SelectMany(it => it.GetMethods(Static)))
            {
                if (method.IsDefined(typeof(InitializeOnLoadMethodAttribute))) method.Invoke(null, null);
            }
        }
    }
}
