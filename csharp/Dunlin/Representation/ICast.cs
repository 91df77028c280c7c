namespace Dunlin.Internal
{
    /// <summary>What a stage needs of its actors, whatever their type.</summary>
    internal interface ICast
    {
        /// <summary>Takes on an entity whose band asks for an actor.</summary>
        void Admit(Entity entity, ref Detail detail);

        void Update(double now);

        void Close();
    }
}
