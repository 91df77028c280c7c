using Dunlin.Tests.Typed;
using Godot;

namespace Dunlin.Tests.Manual
{
    public partial class GodotArmy : MultiMeshInstance3D // with a MultiMesh whose transform format is 3D
    {
        private Client client;
        private Stage stage;

        public override void _Ready()
        {
            client = new Client("localhost:8080", new ClientOptions { Schema = Game.Schema });
            client.StateChanged += state => GD.Print(client.Ending?.Message ?? state.ToString());
            stage = new Stage(client, EngineSpace.Godot);
            stage.AddLook(new LookStyle { Low = new DetailBand { To = 500, Model = new Model("tank") } }, "tank");
        }

        public override void _Process(double delta)
        {
            client.Update();
            Vector3 eye = GetViewport().GetCamera3D().GlobalPosition;
            stage.SetViewer(new Viewer { Position = EngineSpace.Godot.FromEngine(eye.X, eye.Y, eye.Z) });
            stage.Update();
            Batch tanks = stage.Batches[0];
            if (Multimesh.InstanceCount != tanks.Capacity)
            {
                Multimesh.InstanceCount = tanks.Capacity;
            }

            if (tanks.Capacity > 0)
            {
                Multimesh.Buffer = tanks.MatrixBuffer;
                Multimesh.VisibleInstanceCount = tanks.Count;
            }
        }

        public override void _ExitTree() => client.Dispose();
    }
}
