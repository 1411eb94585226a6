using UnityEngine;

namespace Micromach
{
    /// <summary>Keeps a copy of a prefab, as its child, for each instance in an instance pool while no object is attached to it.</summary>
    [AddComponentMenu("Micromach/Instance Spawner")]
    public sealed class InstanceSpawner : NodeBinding
    {
        /// <summary>What is copied. Each copy is made active, and gets an <see cref="EconomyEntity"/>.</summary>
        public GameObject prefab;

        /// <summary>Gets each new entity.</summary>
        public EntityEvent onSpawned = new EntityEvent();

        private EntityMap<EconomyEntity> entities;
        private Attachments attachments;
        private (World World, Node Pool, Instance Outer) followed;

        private protected override void Refresh(World world, Node node)
        {
            if (followed == (world, node, Instance)) return;
            StopFollowing();
            attachments = economy.Attachments;
            attachments.ObjectChanged += OnObjectChanged;
            if (prefab == null) Debug.LogError($"\"{name}\" spawns `{path}`, but has no prefab.", this);
            else entities = new EntityMap<EconomyEntity>(world, node, Make, Remove, Instance);
            followed = (world, node, Instance);
        }

        private protected override void ForgetPlay()
        {
            (entities, attachments, followed) = (null, null, default);
            onSpawned.RemoveAllListeners();
        }

        private void OnDestroy() => StopFollowing();

        private void StopFollowing()
        {
            if (attachments != null) attachments.ObjectChanged -= OnObjectChanged;
            entities?.Dispose();
            (entities, followed) = (null, default);
        }

        private void OnObjectChanged(Instance instance)
        {
            if (entities == null || !entities.Entities.TryGetValue(instance, out EconomyEntity copy)) return;
            // A copy that the game has destroyed still counts, so this is not Unity's test for null.
            if ((copy is null) != HasObject(instance)) entities.Remake(instance);
        }

        private bool HasObject(Instance instance) => attachments.ObjectOf(instance) != null;

        private EconomyEntity Make(Instance instance)
        {
            if (HasObject(instance)) return null;
            GameObject copy = Instantiate(prefab, transform);
            if (!copy.TryGetComponent(out EconomyEntity entity)) entity = copy.AddComponent<EconomyEntity>();
            (entity.Economy, entity.Instance) = (economy, instance);
            copy.SetActive(true);
            onSpawned.Invoke(entity);
            return entity;
        }

        private static void Remove(EconomyEntity entity)
        {
            if (entity == null) return; // It is an attached object's, or the game has destroyed it already.
            entity.Instance = default;
            entity.onEnded.Invoke();
            Destroy(entity.gameObject, entity.lingerTime);
        }
    }
}
