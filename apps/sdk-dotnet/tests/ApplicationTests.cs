namespace Tests;

internal static class ApplicationTests
{
    public static async Task SubjectsAreKeptApartListedExportedAndErased()
    {
        using var proxy = new Proxy();
        var app = proxy.Client((await NewApplication()).Token);
        var id = "crm/Ana é?#%2F";
        var (ana, other) = (app.ForSubject(id), app.ForSubject(id.ToLowerInvariant()));
        Check(proxy.Arrivals.IsEmpty);
        var stored = await ana.StoreBatchAsync(
            [new() { Text = "Ana is on call.", Key = "duty" }, new() { Text = "The desk is oak." }]);
        Same((await ana.GetByKeyAsync("duty"))?.Id, stored[0].Id);
        Check(await other.GetByKeyAsync("duty") is null);
        var subjects = await app.SubjectsAsync(pageSize: 1).Select(one => one.Value).ToHashSetAsync();
        Check(subjects.SetEquals([id, id.ToLowerInvariant()]));
        var pages = await app.ExportSubjectAsync(id, pageSize: 1).ToListAsync();
        Check(pages.Count > 1 && pages.Sum(page => page.Memories.Count) == 2);
        Same((await Throws<ForbiddenException>(() => app.RecallAsync("Ana"))).Code, "runs_only");

        var before = await ana.RunAsync();
        Same((await app.EraseSubjectAsync(id)).Kind, Erased.Subject);
        Check((await ana.RunAsync()).Token != before.Token);
        Same(await Ids(ana.ListAsync()), []);
    }

    public static async Task AMembersRunHasTheirRuntimeMemoryOnly()
    {
        var credential = await NewApplication();
        var (app, address) = (Owner.WithToken(credential.Token), (await Owner.MeAsync()).Member.Email!);
        await Owner.StoreAsync("This one is private.");
        var stored = await app.ForMember(address).StoreAsync("Page me by phone.");
        Same(await Ids(app.ForMember(address).ListAsync()), [stored.Id]);
        Same(await Ids(Owner.InSpace($"runtime:{credential.Agent}").ListAsync()), [stored.Id]);
        Same(await Ids(app.ForSubject(address).ListAsync()), []);
        await Throws<ApiException>(() => app.ForMember("nobody@example.com").GetByKeyAsync("duty"));

        var run = await app.ForMember(address).RunAsync();
        Same(new Uri(run.McpUrl!).AbsolutePath, $"/mcp/{(await Owner.MeAsync()).Organization.Slug}");
        Same((await Owner.WithToken(run.Token).GetAsync(stored.Id)).Text, stored.Text);
    }

    public static async Task OneRunServesEveryClientUntilAThirdIsLeft()
    {
        using var proxy = new Proxy();
        var (first, second) = ((await NewApplication()).Token, (await NewApplication()).Token);
        var app = proxy.Client(first);
        await Task.WhenAll(Enumerable.Range(0, 12).Select(_ => Task.Run(() => app.ForSubject("ana").GetByKeyAsync("duty"))));
        var run = await app.WithToken(first).ForSubject("ana").RunAsync();
        Check(proxy.RunsStarted == 1 && proxy.Arrivals.First().Key is null);
        Check((await app.WithToken(second).ForSubject("ana").RunAsync()).Token != run.Token);

        proxy.Clock.Elapsed = (run.ExpiresAt - run.CreatedAt) * 0.66;
        Same((await app.ForSubject("ana").RunAsync()).Token, run.Token);
        proxy.Clock.Elapsed = (run.ExpiresAt - run.CreatedAt) * 0.67;
        Check((await app.ForSubject("ana").RunAsync()).Token != run.Token);
    }

    public static async Task ARunIsRenewedOnceAfterA401()
    {
        var refuse = false;
        using var proxy = new Proxy(async arrival => refuse && !arrival.StartsRun ? Reply.Problem(401) : await arrival.Forward());
        var credential = await NewApplication();
        var ana = proxy.Client(credential.Token).ForSubject("ana");
        await ana.RunAsync();
        // As another process would, so that this one's run is still kept.
        await Owner.WithToken(credential.Token).EraseSubjectAsync("ana");
        await Task.WhenAll(Enumerable.Range(0, 5).Select(_ => ana.StoreAsync(Unique())));
        Same(proxy.RunsStarted, 2);

        refuse = true;
        await Throws<UnauthenticatedException>(() => ana.RecallAsync("anything"));
        Same(proxy.RunsStarted, 3);
        refuse = false;
        await Owner.CallAsync(Routes.RevokeCredential(credential.Id));
        await Throws<UnauthenticatedException>(() => ana.RecallAsync("anything"));
    }

    public static async Task AStartOutlivesOneCallerAndItsFailureIsNotKept()
    {
        var release = new TaskCompletionSource();
        using var proxy = new Proxy(async arrival =>
        {
            if (arrival.Number == 1) return Reply.Problem(404);
            await release.Task;
            return await arrival.Forward();
        });
        var ana = proxy.Client((await NewApplication()).Token).ForSubject("ana");
        await Throws<NotFoundException>(() => ana.GetByKeyAsync("duty"));

        using var impatient = new CancellationTokenSource();
        var (left, stayed) = (ana.RunAsync(impatient.Token), ana.RunAsync());
        impatient.Cancel();
        await Throws<OperationCanceledException>(() => left);
        release.SetResult();
        Same((await stayed).Kind, CredentialKind.Run);
        Same(proxy.RunsStarted, 2);
    }

    public static async Task OnlyTheNewestTenThousandRunsAreKept()
    {
        var run = await Owner.WithToken((await NewApplication()).Token).ForSubject("ana").RunAsync();
        var replay = new Replay(run.Json.ToJsonString());
        using var http = new HttpClient(replay);
        var app = new CairnClient(new() { HttpClient = http, TimeProvider = new Clock() });
        await Task.WhenAll(Enumerable.Range(0, 10_001).Select(n => app.ForSubject($"s{n}").RunAsync()));
        await app.ForSubject("s1").RunAsync();
        Same(replay.Count, 10_001);
        await app.ForSubject("s0").RunAsync();
        Same(replay.Count, 10_002);
    }

    /// <summary>Spares the server ten thousand runs.</summary>
    private sealed class Replay(string body) : HttpMessageHandler
    {
        private int count;

        public int Count => count;

        protected override Task<HttpResponseMessage> SendAsync(HttpRequestMessage request, CancellationToken cancellationToken)
        {
            Interlocked.Increment(ref count);
            return Task.FromResult(new HttpResponseMessage { Content = new StringContent(body) });
        }
    }
}
