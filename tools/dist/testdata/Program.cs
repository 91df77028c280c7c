using Dunlin;
using Generated;

using var timeout = new CancellationTokenSource(TimeSpan.FromMinutes(1));
using Client client = await Client.ConnectAsync(args[0], new ClientOptions { Schema = Game.Schema }, timeout.Token);
while (client.Update() && !client.IsComplete)
{
    await Task.Delay(5, timeout.Token);
}

Console.WriteLine(client.Entities.Count >= 100 ? $"{client.Entities.Count} entities have arrived" : $"it has ended: {client.Ending}");
