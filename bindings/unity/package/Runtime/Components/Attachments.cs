using System;
using System.Collections.Generic;
using UnityEngine;

namespace Micromach
{
    /// <summary>The objects that are attached to one economy. It begins their instances, and tells them when those come and go.</summary>
    internal sealed class Attachments
    {
        private readonly Economy economy;
        private readonly Dictionary<ulong, Link> links = new Dictionary<ulong, Link>();
        private readonly Queue<Link> toVisit = new Queue<Link>();
        private World world;
        private TagIndex index;
        private int frameOfLoad = int.MinValue;

        public Attachments(Economy economy) => this.economy = economy;

        /// <summary>Follows a world that has just started, or with null stops following.</summary>
        public void Follow(World started)
        {
            (world, index) = (started, started == null ? null : new TagIndex(started));
            if (world == null) return;
            world.Rewritten += OnRewritten;
            world.EventsLost += VisitAll;
            world.Ended += it =>
            {
                if (links.TryGetValue(it.Tag, out Link link)) VisitLater(link);
            };
        }

        public GameObject ObjectOf(Instance instance) =>
            world != null && world.IsAlive(instance) && links.TryGetValue(world.GetTag(instance), out Link link)
                && link.Component != null && link.Instance == instance ? link.Component.gameObject : null;

        /// <summary>Takes in a component that has been set up in the inspector, and logs what is wrong with it.</summary>
        public void Start(InstanceAttachment component)
        {
            try
            {
                Link link = Join(component, component.path ?? "", component.id);
                // Scripts start in no set order, and a scene loads a frame late. An object that the save has no instance for may have
                // lost it in play, so it must fare as if the load had come after it.
                bool followsLoad = Time.frameCount <= frameOfLoad + 1;
                (link.Begins, link.HadInstance) = (component.beginsInstance && !followsLoad, component.beginsInstance && followsLoad);
                if (economy.World is { InTransaction: false }) BeginIfDue(link);
            }
            catch (ArgumentException error)
            {
                Debug.LogError($"\"{component.name}\": {error.Message}", component);
            }
        }

        public Instance Attach(GameObject target, Node pool, string id, ReadOnlySpan<FirstValue> firstValues)
        {
            // Nothing is added to the object unless its instance is there.
            ulong tag = FreeTag(id, target);
            Instance instance = FindOrBegin(target, pool, tag, firstValues);
            if (!target.TryGetComponent(out InstanceAttachment component))
            {
                component = target.AddComponent<InstanceAttachment>();
                component.beginsInstance = false;
            }
            (component.economy, component.path, component.id) = (economy, pool.Path ?? world.Model.PathOf(pool), id);
            Link link = component.Link is { } known && links.GetValueOrDefault(tag) == known && known.Pool == pool ? known : Join(component, pool, id);
            link.HadInstance |= !world.InTransaction;
            VisitLater(link);
            return instance;
        }

        /// <summary>Invokes the events of the objects whose instances have come or gone.</summary>
        public void Visit()
        {
            // A listener may attach its object again, which is for the next frame.
            for (int left = toVisit.Count; left > 0 && world is { InTransaction: false }; left--)
            {
                Link link = toVisit.Dequeue();
                link.IsQueued = false;
                if (link.Component == null) continue;
                BeginIfDue(link);
                link.Tell();
            }
        }

        private ulong FreeTag(string id, GameObject target)
        {
            if (target.TryGetComponent(out EconomyEntity entity) && entity.IsSpawned) throw new ArgumentException("A spawner's copy has its instance already.");
            if (string.IsNullOrEmpty(id)) throw new ArgumentException("An attached object needs an id.");
            ulong tag = TagIndex.TagOf(id);
            // An object that has been put away gives up its id.
            if (links.TryGetValue(tag, out Link other) && other.Component != null && other.Component.gameObject != target && other.Component.isActiveAndEnabled)
            {
                throw new ArgumentException($"The id \"{id}\" is taken by \"{other.Component.name}\".");
            }
            return tag;
        }

        private Link Join(InstanceAttachment component, Node pool, string id)
        {
            ulong tag = FreeTag(id, component.gameObject);
            links.GetValueOrDefault(tag)?.Leave();
            component.Link?.Leave();
            component.Entity.Attachment = component;
            var link = new Link(this, component, pool, tag);
            links[tag] = component.Link = link;
            VisitLater(link);
            return link;
        }

        private void BeginIfDue(Link link)
        {
            if (!link.Begins) return;
            link.Begins = false;
            InstanceAttachment component = link.Component;
            try
            {
                FindOrBegin(component.gameObject, link.Pool, link.Tag, component.ReadFirstValues(world.Model));
                link.HadInstance = true;
            }
            catch (MicromachException error)
            {
                Debug.LogError($"\"{component.name}\": {error.Message}", component);
            }
        }

        private Instance FindOrBegin(GameObject target, Node pool, ulong tag, ReadOnlySpan<FirstValue> firstValues)
        {
            Instance instance = index.Find(pool, tag);
            if (!instance.IsNone) return instance;
            instance = world.SpawnWith(pool, firstValues, tag, OuterInstance(target));
            index.Add(pool, tag, instance);
            return instance;
        }

        private Instance OuterInstance(GameObject inner)
        {
            EconomyEntity outer = EconomyEntity.Above(inner);
            if (outer == null || outer.Economy != economy) return default;
            if (outer.Attachment != null)
            {
                outer.Attachment.Join();
                if (outer.Attachment.Link is { } link) BeginIfDue(link);
            }
            return outer.Instance;
        }

        private void OnRewritten(Rewrite rewrite)
        {
            if (rewrite == Rewrite.Undo) return;
            VisitAll();
            if (rewrite is not (Rewrite.Load or Rewrite.Reset)) return;
            frameOfLoad = rewrite == Rewrite.Load ? Time.frameCount : int.MinValue;
            foreach (Link link in links.Values)
            {
                (link.Told, link.Begins) = (default, rewrite == Rewrite.Reset && link.Component != null && link.Component.beginsInstance);
            }
        }

        private void VisitAll()
        {
            foreach (Link link in links.Values) VisitLater(link);
        }

        private void VisitLater(Link link)
        {
            if (!link.IsQueued) toVisit.Enqueue(link);
            link.IsQueued = true;
        }

        /// <summary>One object's place in the economy. It keeps no handle to answer with, as a load or an undo would make that wrong.</summary>
        internal sealed class Link
        {
            public readonly Node Pool;
            public readonly ulong Tag;
            public bool Begins, HadInstance, IsQueued;
            public Instance Told;
            private readonly Attachments all;

            public Link(Attachments all, InstanceAttachment component, Node pool, ulong tag) => (this.all, Component, Pool, Tag) = (all, component, pool, tag);

            /// <summary>Null once it has left.</summary>
            public InstanceAttachment Component { get; private set; }

            public Instance Instance => all.index?.Find(Pool, Tag) ?? default;

            public void Leave()
            {
                all.links.Remove(Tag);
                Component.Link = null;
                Component = null;
            }

            public void Tell()
            {
                Instance now = Instance;
                bool isNew = !now.IsNone && now != Told, isLost = now.IsNone && HadInstance;
                (Told, HadInstance) = (now, !now.IsNone);
                if (isNew) Component.onAttached.Invoke();
                if (isLost) Component.Entity.onEnded.Invoke();
            }
        }
    }
}
