using System;
using UnityEngine;

namespace Micromach
{
    /// <summary>A component that follows one node. Inside an entity, that may be a member of its instance.</summary>
    public abstract class NodeBinding : MonoBehaviour, IKeepsPlayState
    {
        /// <summary>It may be left empty on or below an <see cref="Economy"/> or an entity.</summary>
        public Economy economy;

        /// <summary>The node's path, such as <c>gold</c> or <c>towers.level</c>.</summary>
        public string path = "";

        private EconomyEntity entity;
        private Node node;
        private Model failedUnder;
        [NonSerialized] private string pathOfNode;

        private protected Instance Instance => entity != null ? entity.Instance : default;

        // The entity's instance may have ended since the last poll.
        private protected World World
        {
            get
            {
                World world = economy != null ? economy.World : null;
                return world != null && (entity == null || world.IsAlive(entity.Instance)) ? world : null;
            }
        }

        private protected Node Node
        {
            get
            {
                if (!ReferenceEquals(path, pathOfNode)) (node, pathOfNode, failedUnder) = (path ?? "", path, null);
                return node;
            }
        }

        private protected abstract void Refresh(World world, Node node);

        /// <summary>Does for its own fields what <see cref="IKeepsPlayState.ForgetPlay"/> asks.</summary>
        private protected abstract void ForgetPlay();

        void IKeepsPlayState.ForgetPlay()
        {
            (entity, node, failedUnder, pathOfNode) = (null, default, null, null);
            ForgetPlay();
        }

        /// <summary>Finds the entity and the economy.</summary>
        protected void Start()
        {
            entity = GetComponentInParent<EconomyEntity>();
            if (economy == null) economy = entity != null ? entity.Economy : GetComponentInParent<Economy>();
            if (economy == null) Debug.LogError($"\"{name}\" follows `{path}`, but has no economy.", this);
        }

        /// <summary>Follows the node. After a failure it waits for another model or path.</summary>
        protected void LateUpdate()
        {
            World world = World;
            Node followed = Node;
            // What a transaction has done may yet be undone.
            if (world == null || world.InTransaction || world.Model == failedUnder) return;
            try
            {
                Refresh(world, followed);
            }
            catch (MicromachException error)
            {
                failedUnder = world.Model;
                Debug.LogError($"\"{name}\": {error.Message}", this);
            }
        }
    }
}
