using UnityEngine;

namespace Dunlin.Tests.Manual
{
    public sealed class UnityActors : IActorHost<GameObject>
    {
        public void AddTo(Stage stage)
        {
            stage.UseActors(this);
            var style = new LookStyle
            {
                High = new DetailBand { To = 30, Max = 50, Actor = "Tank" },
                Low = new DetailBand { To = 500, Model = new Model("tank") },
            };
            stage.AddLook(style, "tank");
        }

        public GameObject Spawn(string kind)
        {
            GameObject actor = Object.Instantiate(Resources.Load<GameObject>(kind));
            actor.SetActive(false);
            return actor;
        }

        public void Bind(GameObject actor, Entity entity) => actor.name = entity.ToString();

        public void Move(GameObject actor, in EnginePose pose) => actor.transform.SetPositionAndRotation(
            new Vector3((float)pose.Position.X, (float)pose.Position.Y, (float)pose.Position.Z),
            new Quaternion((float)pose.Rotation.X, (float)pose.Rotation.Y, (float)pose.Rotation.Z, (float)pose.Rotation.W));

        public bool Enable(GameObject actor, bool light)
        {
            actor.SetActive(true);
            return true;
        }

        public void Disable(GameObject actor) => actor.SetActive(false);

        public void Release(GameObject actor) => Object.Destroy(actor);

        public bool IsLoaded(in Vec3 position) => true;
    }
}
