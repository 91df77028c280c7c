using System;
using System.Runtime.InteropServices;
using Dunlin.Tests.Typed;
using UnityEngine;

namespace Dunlin.Tests.Manual
{
    public sealed class UnityArmy : MonoBehaviour
    {
        [SerializeField] private Mesh mesh = null;
        [SerializeField] private Material material = null; // with GPU instancing on
        private readonly Matrix4x4[] matrices = new Matrix4x4[511];
        private Client client;
        private Stage stage;

        private void OnEnable()
        {
            client = new Client("localhost:8080", new ClientOptions { Schema = Game.Schema });
            client.StateChanged += state => Debug.Log(client.Ending?.Message ?? state.ToString());
            stage = new Stage(client, EngineSpace.Unity);
            stage.AddLook(new LookStyle { Low = new DetailBand { To = 500, Model = new Model("tank") } }, "tank");
        }

        private void Update()
        {
            client.Update();
            Vector3 eye = Camera.main.transform.position;
            stage.SetViewer(new Viewer { Position = EngineSpace.Unity.FromEngine(eye.x, eye.y, eye.z) });
            stage.Update();
            ReadOnlySpan<Matrix4x4> all = MemoryMarshal.Cast<float, Matrix4x4>(stage.Batches[0].Matrices);
            for (int from = 0; from < all.Length; from += matrices.Length)
            {
                int count = Math.Min(matrices.Length, all.Length - from);
                all.Slice(from, count).CopyTo(matrices);
                Graphics.DrawMeshInstanced(mesh, 0, material, matrices, count);
            }
        }

        private void OnDisable() => client.Dispose();
    }
}
