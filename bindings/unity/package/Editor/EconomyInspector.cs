using System.Globalization;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Micromach
{
    /// <summary>Shows a running economy's values, with a button for each <c>user</c> node without parameters.</summary>
    [CustomEditor(typeof(Economy))]
    internal sealed class EconomyInspector : Editor
    {
        private const int MostValuesShown = 8;

        public override bool RequiresConstantRepaint() => Application.isPlaying;

        public override void OnInspectorGUI()
        {
            DrawDefaultInspector();
            if (!Application.isPlaying || EditorUtility.IsPersistent(target)) return;
            var economy = (Economy)target;
            if (GUILayout.Button("Apply totals and overrides")) economy.Reload(economy.model);
            World world = economy.World;
            if (world == null) return;
            EditorGUILayout.LabelField("Step", world.StepNumber.ToString(CultureInfo.InvariantCulture));
            foreach (NodeInfo info in world.Model.Nodes)
            {
                if (info.Kind is NodeKind.Pool or NodeKind.Delay or NodeKind.Choice or NodeKind.Let) EditorGUILayout.LabelField(info.Path, Values(world, info));
                if (info.Modifiers.HasFlag(Modifiers.User) && info.InstancePool.IsNone && world.Model.ParametersOf(info.Node).Length == 0) DrawButton(world, info);
            }
        }

        private static void DrawButton(World world, NodeInfo info)
        {
            bool wasEnabled = GUI.enabled, canFire = world.CanFire(info.Node);
            GUI.enabled = wasEnabled && canFire;
            if (GUILayout.Button(canFire ? info.Path : $"{info.Path}: {world.ExplainRefusal()}")) world.Fire(info.Node);
            GUI.enabled = wasEnabled;
        }

        // A member shows the values of its oldest instances.
        private static string Values(World world, NodeInfo info)
        {
            string ValueIn(Instance instance) => info.Kind == NodeKind.Choice ? world.GetChoice(info.Node, instance)
                : info.Kind == NodeKind.Let || info.Modifiers.HasFlag(Modifiers.Real) ? world.GetBig(info.Node, instance).ToString(null, CultureInfo.InvariantCulture)
                : world.Get(info.Node, instance).ToString(CultureInfo.InvariantCulture);

            if (info.InstancePool.IsNone) return ValueIn(default);
            var instances = new Instance[world.CountInstances(info.InstancePool)];
            world.GetInstances(info.InstancePool, instances);
            string more = instances.Length > MostValuesShown ? ", …" : "";
            return string.Join(", ", instances.Take(MostValuesShown).Select(ValueIn)) + more;
        }
    }
}
