namespace Tests;

internal static class ErrorTests
{
    public static async Task AnErrorCarriesItsProblemDocument()
    {
        var error = await Throws<InvalidRequestException>(() => Owner.StoreAsync(""));
        Check(error is { Status: 422, Field: "text", RequestId: not null, RetryAfter: null });
        Same(error.Message, $"{error.Problem.Detail} ({error.Code}, request {error.RequestId})");
    }

    public static async Task EachRefusalHasItsClass()
    {
        var stored = await Owner.StoreAsync(Unique());
        await Throws<UnauthenticatedException>(() => Owner.WithToken("unknown").MeAsync());
        await Throws<ForbiddenException>(() => Assistant.ReviewAsync([new() { Id = stored.Id, Decision = Decision.Approve }]));
        await Throws<NotFoundException>(() => Owner.GetAsync(Guid.NewGuid()));
        await Throws<ConflictException>(() => Owner.UpdateAsync(stored.Id, new() { Text = "Later.", Revision = 9 }));
        await Throws<InvalidRequestException>(() => Owner.UpdateAsync(stored.Id, new() { Status = "galaxy" }));
        await Throws<UnauthenticatedException>(() => Owner.WithToken("unknown").GetByKeyAsync("plan"));
    }

    public static async Task AReplyThatIsNotCairnsSaysSo()
    {
        using var elsewhere = new Proxy();
        Reply[] replies =
        [
            new(200, $"<p>{Token}</p>"),
            new(200, "[]"),
            new(404, $$"""{"status":"gone","code":1,"detail":"{{Token}}"}"""),
            new(307, Header: $"Location: {elsewhere.Address}/v1/me"),
        ];
        foreach (var reply in replies)
        {
            using var proxy = Proxy.Answering(reply);
            var error = await Throws<TransportException>(() => proxy.Client().GetByKeyAsync("plan"));
            Check(error.Message.Contains($"not Cairn's (status {reply.Status})") && !error.ToString().Contains(Token));
            await Throws<TransportException>(() => proxy.Client().CallAsync(Routes.DeleteNote("plan")));
        }
        Check(elsewhere.Arrivals.IsEmpty);
    }

    public static async Task BadArgumentsSendNothing()
    {
        using var proxy = new Proxy();
        var client = proxy.Client();
        foreach (var name in new[] { "", ".", "..", "\ud800", null })
            await Throws<ArgumentException>(() => client.CallAsync(Routes.GetNote(name!)));
        foreach (var name in new[] { "", "\ud800", null })
        {
            await Throws<ArgumentException>(() => client.ForSubject(name!).RunAsync());
            await Throws<ArgumentException>(() => client.ForMember(name!).RunAsync());
            await Throws<ArgumentException>(() => client.InSpace(name!).MeAsync());
            await Throws<ArgumentException>(() => client.WithToken(name!).MeAsync());
        }
        await Throws<ArgumentException>(() => client.StoreAsync(new() { Text = "x" }, idempotencyKey: "a\r\nb: c"));
        await Throws<ArgumentException>(() => client.CallAsync(Routes.GetMe(), "key"));
        await Throws<ArgumentException>(() => client.StoreAsync(new() { Text = "x", Salience = double.NaN }));
        await Throws<ArgumentException>(() => client.ListAsync(pageSize: 0).CountAsync().AsTask());
        await Throws<InvalidOperationException>(() => client.RunAsync());
        Check(proxy.Arrivals.IsEmpty);
    }

    public static async Task BadSettingsAreExplainedWithoutTheToken()
    {
        CairnOptions[] all =
        [
            new() { Url = Token },
            new() { Url = "/cairn" },
            new() { Url = Url.Replace("//", $"//me:{Token}@") },
            new() { Url = $"{Url}?token={Token}" },
            new() { Token = $"Bearer {Token}" },
            new() { Token = " " },
            new() { Attempts = 0 },
            new() { Timeout = TimeSpan.Zero },
        ];
        foreach (var options in all)
            Check(!(await Throws<ArgumentException>(() => Task.FromResult(new CairnClient(options)))).ToString().Contains(Token));
        await new CairnClient(new() { Url = $"{Url}/", Token = $"{Token}\n", Timeout = TimeSpan.MaxValue }).MeAsync();
    }
}
