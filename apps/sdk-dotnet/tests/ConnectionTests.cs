namespace Tests;

internal static class ConnectionTests
{
    public static async Task LoopbackIsReachedDirectlyAndAnyOtherServerThroughTheProxy()
    {
        using var proxy = new Proxy();
        SystemProxy.Instance.Address = new(proxy.Address);
        try
        {
            using var near = new Proxy();
            await near.Client().MeAsync();
            Check(proxy.Arrivals.IsEmpty);
            // Only the proxy is given this name.
            await new CairnClient(new() { Url = "http://cairn.invalid" }).MeAsync();
            Same(proxy.Arrivals.Single().Target, "http://cairn.invalid/v1/me");
        }
        finally
        {
            SystemProxy.Instance.Address = null;
        }
    }

    public static async Task ACallersHttpClientIsUsedAndGivenNoToken()
    {
        using var proxy = new Proxy();
        using var http = new HttpClient { DefaultRequestHeaders = { { "X-Team", "support" } } };
        await new CairnClient(new() { Url = proxy.Address, HttpClient = http }).InSpace("private").MeAsync();
        Same(proxy.Arrivals.Single().Headers["X-Team"], "support");
        Check(http.DefaultRequestHeaders.Authorization is null);
    }
}
