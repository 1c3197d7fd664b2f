using System.Net;
using System.Net.Sockets;

namespace Tests;

internal static class RetryTests
{
    public static async Task AWriteWhoseRepliesAreLostHappensOnce()
    {
        var workspace = Unique();
        using var proxy = new Proxy(arrival => arrival.Number switch
        {
            1 => arrival.Lose(),
            2 => arrival.Lose(new(502, "Bad gateway")),
            3 => arrival.Lose(Reply.Problem(503)),
            _ => arrival.Forward(),
        });
        var stored = await proxy.Client().StoreAsync(new() { Text = "Once.", Workspace = workspace });
        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace })), [stored.Id]);
        Check(proxy.Arrivals.Count == 4 && proxy.Arrivals.Select(one => one.Key).Distinct().Single() is not null);
        Check(proxy.Clock.Waits is [>= 0.25 and <= 0.5, >= 0.5 and <= 1, >= 1 and <= 2]);
    }

    public static async Task OnlyACallersKeyOutlastsTheCall()
    {
        var key = Unique();
        var request = Routes.StoreMemory(new() { Text = Unique() });
        Same((await Owner.CallAsync(request, key)).Id, (await Owner.CallAsync(request, key)).Id);
        Check((await Owner.CallAsync(request)).Id != (await Owner.CallAsync(request)).Id);
    }

    public static async Task ASearchIsRepeatedWithoutAKey()
    {
        using var proxy = new Proxy(arrival => arrival.Number == 1 ? arrival.Lose() : arrival.Forward());
        await proxy.Client().RecallAsync("anything");
        Same(proxy.Arrivals.Select(one => one.Key), [null, null]);
    }

    public static async Task ARequestWaitsAsItIsAsked()
    {
        using var proxy = new Proxy(async arrival => arrival.Number switch
        {
            1 => Reply.Problem(429, "7"),
            2 => Reply.Problem(503, "Thu, 01 Jan 1970 00:00:30 GMT"),
            _ => await arrival.Forward(),
        });
        await proxy.Client().MeAsync();
        Same(proxy.Clock.Waits, [7, 30]);
    }

    public static async Task ALongWaitIsLeftToTheCaller()
    {
        using var proxy = Proxy.Answering(Reply.Problem(429, "31"));
        Same((await Throws<ThrottledException>(() => proxy.Client().MeAsync())).RetryAfter, TimeSpan.FromSeconds(31));
        Same(proxy.Arrivals.Count, 1);
    }

    public static async Task AttemptsEnd()
    {
        foreach (var (status, attempts) in new[] { (504, 4), (500, 1) })
        {
            using var proxy = Proxy.Answering(Reply.Problem(status));
            await Throws<ServerException>(() => proxy.Client().StoreAsync("Never."));
            Same(proxy.Arrivals.Count, attempts);
        }
    }

    public static async Task ARefusedConnectionIsTriedAgain()
    {
        // It holds a port, and does not listen.
        using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        var (url, clock) = ($"http://{socket.LocalEndPoint}", new Clock());
        var client = new CairnClient(new() { Url = url, Attempts = 3, TimeProvider = clock });
        Check((await Throws<TransportException>(() => client.MeAsync())).Message.Contains(url));
        Same(clock.Waits.Count, 2);
    }

    public static async Task ASilentServerTimesOut()
    {
        using var proxy = new Proxy(_ => new TaskCompletionSource<Reply?>().Task);
        var timeout = TimeSpan.FromMilliseconds(100);
        var client = new CairnClient(new() { Url = proxy.Address, Timeout = timeout, Attempts = 2, TimeProvider = proxy.Clock });
        Check((await Throws<TransportException>(() => client.MeAsync())).Message.Contains("no answer in time"));
        Same(proxy.Clock.Waits.Count, 1);
    }

    public static async Task CancellingEndsARequestOrTheWaitForTheNext()
    {
        using CancellationTokenSource during = new(), between = new();
        using var silent = new Proxy(_ =>
        {
            during.Cancel();
            return new TaskCompletionSource<Reply?>().Task;
        });
        var error = await Throws<OperationCanceledException>(async () =>
        {
            await foreach (var memory in silent.Client().ListAsync().WithCancellation(during.Token)) Check(false, memory.Text);
        });
        Check(error.CancellationToken.IsCancellationRequested && silent.Clock.Waits.Count == 0);

        using var busy = Proxy.Answering(Reply.Problem(429));
        busy.Clock.OnWait = between.Cancel;
        await Throws<OperationCanceledException>(() => busy.Client().MeAsync(between.Token));
        Same(busy.Arrivals.Count, 1);
    }
}
