using System.Runtime.CompilerServices;
using System.Text.Json;

namespace Tests;

internal static class Support
{
    public static readonly string Url = Environment.GetEnvironmentVariable("CAIRN_URL")!;
    public static readonly string Token = Environment.GetEnvironmentVariable("CAIRN_TOKEN")!;
    public static readonly CairnClient Owner = new();
    public static readonly CairnClient Assistant = Owner.WithToken(Environment.GetEnvironmentVariable("CAIRN_AGENT_TOKEN")!);

    /// <summary>A workspace, slug or key that no other test has.</summary>
    public static string Unique() => $"t{Guid.NewGuid():N}"[..13];

    /// <summary>The credential of a new hosted agent.</summary>
    public static async Task<IssuedCredential> NewApplication()
    {
        var agent = await Owner.CallAsync(Routes.RegisterAgent(new() { Name = Unique(), Hosted = true }));
        return await Owner.CallAsync(Routes.IssueAgentCredential(agent.Id, new()));
    }

    public static ValueTask<List<Guid>> Ids(IAsyncEnumerable<Memory> memories) => memories.Select(one => one.Id).ToListAsync();

    public static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds) throw new InvalidOperationException($"not so: {claim}");
    }

    /// <summary>Compares as JSON, so that lists are compared by their items.</summary>
    public static void Same<T>(T actual, T expected)
    {
        var (left, right) = (JsonSerializer.SerializeToNode(actual), JsonSerializer.SerializeToNode(expected));
        Check(JsonNode.DeepEquals(left, right), $"{left?.ToJsonString()} is {right?.ToJsonString()}");
    }

    public static async Task<T> Throws<T>(Func<Task> action) where T : Exception
    {
        try
        {
            await action();
        }
        catch (T error)
        {
            return error;
        }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    public static async Task<T> Eventually<T>(Func<ValueTask<T?>> find)
    {
        for (var tries = 0; tries < 600; tries++, await Task.Delay(200))
            if (await find() is { } found) return found;
        throw new TimeoutException("it did not come");
    }
}
