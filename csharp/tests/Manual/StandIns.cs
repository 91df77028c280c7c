// Neither engine is at hand, so the manual's scripts are compiled against these declarations of what they use, as the engines'
// references give them. That checks the scripts' use of Dunlin, and nothing of the engines.
using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => throw new NotSupportedException();
    }

    public struct Quaternion { public Quaternion(float x, float y, float z, float w) => throw new NotSupportedException(); }

    public class Object
    {
        public string name { get; set; }

        public static T Instantiate<T>(T original) where T : Object => throw new NotSupportedException();

        public static void Destroy(Object obj) => throw new NotSupportedException();
    }

    public sealed class GameObject : Object
    {
        public Transform transform { get; }

        public void SetActive(bool value) => throw new NotSupportedException();
    }

    public static class Resources { public static T Load<T>(string path) where T : Object => throw new NotSupportedException(); }

    public static class Debug { public static void Log(object message) => throw new NotSupportedException(); }

    public struct Matrix4x4 { public float m00, m10, m20, m30, m01, m11, m21, m31, m02, m12, m22, m32, m03, m13, m23, m33; }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeField : Attribute { }

    public class MonoBehaviour { }

    public sealed class Mesh { }

    public class Material { }

    public class Transform
    {
        public Vector3 position { get; set; }

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) => throw new NotSupportedException();
    }

    public sealed class Camera
    {
        public static Camera main { get; }

        public Transform transform { get; }
    }

    public static class Graphics
    {
        public static void DrawMeshInstanced(Mesh mesh, int submeshIndex, Material material, Matrix4x4[] matrices, int count) =>
            throw new NotSupportedException();
    }
}

namespace Godot
{
    public struct Vector3 { public float X, Y, Z; }

    public static class GD { public static void Print(string what) => throw new NotSupportedException(); }

    public class Camera3D { public Vector3 GlobalPosition { get; set; } }

    public class Viewport { public Camera3D GetCamera3D() => throw new NotSupportedException(); }

    public class MultiMesh
    {
        public int InstanceCount { get; set; }

        public int VisibleInstanceCount { get; set; }

        public float[] Buffer { get; set; }
    }

    public class MultiMeshInstance3D
    {
        public MultiMesh Multimesh { get; set; }

        public virtual void _Ready() { }

        public virtual void _Process(double delta) { }

        public virtual void _ExitTree() { }

        public Viewport GetViewport() => throw new NotSupportedException();
    }
}
