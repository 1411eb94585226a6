using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine.Events;

namespace UnityEngine
{
    /// <summary>
    /// One Play of the scene that is open, after the manual's "Scene Reloading" and "Details of disabling Domain and Scene Reload". It is
    /// no part of Unity. Where Unity would make a component anew, this gives it a new one's fields, so that tests can keep hold of it.
    /// </summary>
    public sealed class PlayMode
    {
        private readonly Object[] scene = StandIn.Objects.Where(it => it is GameObject or Component).ToArray();
        private readonly List<Action> restorations = new List<Action>();

        public PlayMode(bool reloadsDomain, bool reloadsScene)
        {
            foreach (MonoBehaviour script in scene.OfType<MonoBehaviour>())
            {
                // A domain reload keeps even private fields, if they can be serialized.
                if (reloadsDomain || reloadsScene) Remake(script, field => !reloadsScene && IsSerializable(field));
                foreach (FieldInfo field in script.GetType().GetFields())
                {
                    object saved = field.GetValue(script);
                    restorations.Add(() => field.SetValue(script, saved));
                }
            }
            (StandIn.IsPlaying, Time.frameCount) = (true, 0);
            foreach (MonoBehaviour script in scene.OfType<MonoBehaviour>()) script.Wake();
        }

        /// <summary>The fields that a script declares and inherits from other scripts, but for the public ones.</summary>
        public static IEnumerable<FieldInfo> HiddenFields(Type script) => script == typeof(MonoBehaviour)
            ? Enumerable.Empty<FieldInfo>()
            : script.GetFields(BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.DeclaredOnly).Concat(HiddenFields(script.BaseType));

        /// <summary>A script of the same type as its constructor leaves it, outside the scene.</summary>
        public static MonoBehaviour NewLike(MonoBehaviour script)
        {
            var fresh = (MonoBehaviour)Activator.CreateInstance(script.GetType());
            StandIn.Objects.Remove(fresh);
            return fresh;
        }

        public void Exit()
        {
            foreach (MonoBehaviour script in scene.OfType<MonoBehaviour>()) script.Sleep();
            foreach (MonoBehaviour script in StandIn.Objects.Except(scene).OfType<MonoBehaviour>().ToArray()) script.Sleep();
            foreach (Object made in StandIn.Objects.Where(it => it is GameObject or Component).Except(scene).ToArray())
            {
                made.destroyed = true;
                StandIn.Objects.Remove(made);
                if (made is Component component) component.gameObject.components.Remove(component);
            }
            StandIn.Doomed.Clear();
            foreach (Action restore in restorations) restore();
            StandIn.IsPlaying = false;
        }

        private static void Remake(MonoBehaviour script, Func<FieldInfo, bool> isKept)
        {
            MonoBehaviour fresh = NewLike(script);
            foreach (FieldInfo field in HiddenFields(script.GetType()).Where(it => !isKept(it))) field.SetValue(script, field.GetValue(fresh));
            foreach (FieldInfo field in script.GetType().GetFields()) (field.GetValue(script) as UnityEventBase)?.RemoveAllListeners();
        }

        private static bool IsSerializable(FieldInfo field) =>
            !field.IsInitOnly && !field.IsDefined(typeof(NonSerializedAttribute))
            && (field.FieldType.IsPrimitive || field.FieldType == typeof(string) || typeof(Object).IsAssignableFrom(field.FieldType));
    }
}
