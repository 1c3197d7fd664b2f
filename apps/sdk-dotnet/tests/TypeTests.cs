using System.Collections;
using System.Text;
using System.Text.Json;

namespace Tests;

internal static class TypeTests
{
    public static async Task AbsentAndNullAreSentAsSuch()
    {
        using var proxy = new Proxy();
        var stored = await Owner.StoreAsync(new() { Text = Unique(), Title = "Old", Thread = "kept" });
        var updated = await proxy.Client().UpdateAsync(stored.Id, new() { Title = null, AddObservations = null, Salience = 0.25 });
        Same(Encoding.UTF8.GetString(proxy.Arrivals.Single().Body), """{"title":null,"salience":0.25}""");
        Check(updated is { Title: null, Thread: "kept", Salience: 0.25 });
    }

    public static async Task RepliesMayGainFieldsAndValues()
    {
        using var proxy = new Proxy(async arrival =>
        {
            var me = JsonNode.Parse((await arrival.Forward())!.Body)!;
            (me["audience"], me["mood"]) = ("galaxy", "calm");
            return new(200, me.ToJsonString());
        });
        var me = await proxy.Client().MeAsync();
        Check(me.Audience == "galaxy" && me.Audience != Audience.Member);
        Same((string?)JsonSerializer.SerializeToNode(me)!["mood"], "calm");
    }

    public static async Task AnExportIsSavedAndImportedUnchanged()
    {
        var workspace = Unique();
        var stored = await Owner.StoreBatchAsync(
            Enumerable.Range(0, 5).Select(n => new NewMemory { Text = $"Page {n}", Workspace = workspace }));
        var pages = await Owner.ExportAsync(pageSize: 4).ToListAsync();
        var ids = pages.SelectMany(page => page.Memories).Select(one => one.Id).ToHashSet();
        Check(pages.Count > 1 && stored.All(one => ids.Contains(one.Id)));

        string? exported = null;
        using var proxy = new Proxy(async arrival =>
        {
            var reply = await arrival.Forward();
            exported ??= reply!.Body;
            return reply;
        });
        var saved = JsonSerializer.Serialize(await proxy.Client().ExportAsync(pageSize: 4).FirstAsync());
        var imported = await proxy.Client().ImportPageAsync(JsonSerializer.Deserialize<ExportPage>(saved)!);
        Check(imported is { Memories: 0, Present: 4 });
        Same(JsonNode.Parse(proxy.Arrivals.Last().Body), JsonNode.Parse(exported!));
    }

    public static async Task EveryPropertyOfTheRepliesCanBeRead()
    {
        await Assistant.StoreAsync(new() { Text = "Ana owns src/cart.py.", Observations = [new() { Text = "Since May." }] });
        await Owner.RecallAsync(new() { Query = "Who owns the cart?" });
        Model[] replies =
        [
            await Assistant.MeAsync(),
            await Owner.RecallAsync(new() { Query = "Who owns the cart?", Explain = true }),
            await Owner.BootstrapAsync(),
            await Owner.ReviewQueueAsync(),
            await Owner.CallAsync(Routes.ExportMemories()),
            await Owner.CallAsync(Routes.ListEvents()),
            await Owner.CallAsync(Routes.ListCredentials()),
            await Owner.CallAsync(Routes.ListConnectionKinds()),
            await Owner.CallAsync(Routes.GetDailyUse()),
            await Owner.CallAsync(Routes.GetSafeguards()),
            await Owner.CallAsync(Routes.GetLifecycleSettings()),
        ];
        Check(replies.All(reply => Values(reply) > 0));

        static int Values(object? value) => value switch
        {
            null => 0,
            Model => value.GetType().GetProperties().Where(one => one.Name != "Json").Sum(one => Values(one.GetValue(value))),
            IEnumerable items and not (string or JsonNode) => items.Cast<object>().Sum(Values),
            _ => 1,
        };
    }
}
