// Declarations of the parts of UnityEditor that the package uses, with just enough behaviour for the tests.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public class AssetPostprocessor { }

    public static class AssetDatabase
    {
        internal static readonly HashSet<(string Asset, string Name)> CustomDependencies = new HashSet<(string, string)>();
        private static readonly Dictionary<string, Hash128> Registered = new Dictionary<string, Hash128>();

        public static bool IsAssetImportWorkerProcess() => false;

        public static void RegisterCustomDependency(string dependency, Hash128 hashOfValue) => Registered[dependency] = hashOfValue;

        // Unity has no such method.
        public static string CustomDependenciesOf(string asset) =>
            string.Join(" ", CustomDependencies.Where(it => it.Asset == asset).Select(it => Registered[it.Name]));

        public static string GetAssetPath(Object assetObject) =>
            StandIn.Assets.FirstOrDefault(asset => asset.Value == assetObject).Key ?? "";

        public static string[] FindAssets(string filter) =>
            StandIn.Assets.Where(asset => $"t:{asset.Value.GetType().Name}" == filter).Select(asset => $"guid {asset.Key}").ToArray();

        public static string GUIDToAssetPath(string assetGuid) => assetGuid.Substring("guid ".Length);

        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => (T)StandIn.Assets[assetPath];
    }

    public enum PauseState { Paused, Unpaused }

    public enum PlayModeStateChange { EnteredEditMode, ExitingEditMode, EnteredPlayMode, ExitingPlayMode }

    public class InitializeOnLoadMethodAttribute : Attribute { }

    public static class EditorApplication
    {
        private static bool paused;

        public static event Action<PauseState> pauseStateChanged;
        public static event Action<PlayModeStateChange> playModeStateChanged;

        public static bool isPaused
        {
            get => paused;
            set
            {
                paused = value;
                pauseStateChanged?.Invoke(value ? PauseState.Paused : PauseState.Unpaused);
            }
        }

        // Unity has neither of these. Its manual promises no event for the pause that stopping ends.
        public static void ForgetListeners() => (pauseStateChanged, playModeStateChanged) = (null, null);

        public static void EnterEditMode()
        {
            paused = false;
            playModeStateChanged?.Invoke(PlayModeStateChange.EnteredEditMode);
        }
    }

    public enum BuildTarget { Android, WebGL }

    public static class PlayerSettings
    {
        public static class WebGL
        {
            public static string emscriptenArgs { get; set; }
        }
    }

    public static class EditorUtility
    {
        public static bool IsPersistent(Object target) => StandIn.Assets.ContainsValue(target);
    }

    public class Editor : ScriptableObject
    {
        public Object target { get; set; }

        public bool DrawDefaultInspector() => false;
        public virtual void OnInspectorGUI() { }
        public virtual bool RequiresConstantRepaint() => false;
    }

    public static class EditorGUILayout
    {
        public static void LabelField(string label, string label2) => StandIn.Screen.AppendLine($"{label}: {label2}");
    }

    public class CustomEditor : Attribute
    {
        public CustomEditor(Type inspectedType) { }
    }
}

namespace UnityEditor.Build
{
    public interface IPreprocessBuildWithReport
    {
        int callbackOrder { get; }

        void OnPreprocessBuild(Reporting.BuildReport report);
    }
}

namespace UnityEditor.Build.Reporting
{
    // Unity has no setters for these.
    public struct BuildSummary
    {
        public BuildTarget platform { get; set; }
    }

    public sealed class BuildReport
    {
        public BuildSummary summary { get; set; }
    }
}

namespace UnityEditor.AssetImporters
{
    public class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string ext) { }
    }

    public abstract class ScriptedImporter : Object
    {
        public abstract void OnImportAsset(AssetImportContext ctx);
    }

    public class AssetImportContext
    {
        // Unity has no such constructor.
        public AssetImportContext(string path) => assetPath = path;

        public string assetPath { get; }

        public void AddObjectToAsset(string identifier, Object obj) { }
        public void DependsOnCustomDependency(string dependency) => AssetDatabase.CustomDependencies.Add((assetPath, dependency));
        public void DependsOnSourceAsset(string path) => StandIn.Dependencies.Add((assetPath, path));
        public void LogImportWarning(string msg, Object obj = null) => StandIn.Console.Add($"warning: {msg}");

        // An asset keeps its identity when it is imported again.
        public void SetMainObject(Object obj)
        {
            if (StandIn.Assets.TryAdd(assetPath, obj)) return;
            const BindingFlags hidden = BindingFlags.Instance | BindingFlags.NonPublic;
            foreach (var field in obj.GetType().GetFields(hidden)) field.SetValue(StandIn.Assets[assetPath], field.GetValue(obj));
        }
    }
}
