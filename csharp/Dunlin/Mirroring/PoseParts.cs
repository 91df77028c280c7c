using System;
using System.Linq;
using Dunlin.Internal;
using Dunlin.Values;
using Dunlin.Wire;

namespace Dunlin.Mirroring
{
    /// <summary>Takes an entity's rotation and scale out of the two components that every schema has for them.</summary>
    internal sealed class PoseParts
    {
        public const string RotationName = "motion.Rotation";
        public const string ScaleName = "motion.Scale";
        private readonly World world;
        private readonly Pairing rotationForm;
        private readonly Pairing scaleForm;
        private readonly Value rotation;
        private readonly Value scale;

        public PoseParts(World world)
        {
            this.world = world;
            RotationType = Require(RotationName, field => field.Kind == ValueKind.Rotation);
            ScaleType = Require(ScaleName, field => field.Fields.Length == 3 && field.Fields.All(axis => axis.Code != null));
            rotationForm = Pairing.WithItself(RotationType.Form);
            scaleForm = Pairing.WithItself(ScaleType.Form);
            rotation = RotationType.NewValue();
            scale = ScaleType.NewValue();
        }

        public SchemaType RotationType { get; }

        public SchemaType ScaleType { get; }

        /// <summary>Returns whether the type is one of the two.</summary>
        public bool Update(Held held, SchemaType type)
        {
            if (type == RotationType)
            {
                held.HasRotation = world.Read(held.Parts, type, rotationForm, rotation, kept: true);
                held.Rotation = rotation[0].Rotation;
            }
            else if (type == ScaleType)
            {
                held.HasScale = world.Read(held.Parts, type, scaleForm, scale, kept: true);
                held.Scale = new Vec3(scale[0][0].AsDouble(), scale[0][1].AsDouble(), scale[0][2].AsDouble());
            }
            return type == RotationType || type == ScaleType;
        }

        private SchemaType Require(string name, Func<Form, bool> fits) =>
            world.Catalog!.Served.Find(name) is { Kind: SchemaKind.Component, Form: { Fields: { Length: 1 } fields } } type &&
            fits(fields[0])
            ? type
            : throw Fault.Malformed($"the schema lacks {name}");
    }
}
