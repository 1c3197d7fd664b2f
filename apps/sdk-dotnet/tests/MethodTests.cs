using System.Text;

namespace Tests;

internal static class MethodTests
{
    public static async Task AMemoryIsStoredRecalledEditedForgottenAndErased()
    {
        var workspace = Unique();
        var text = $"Deploys of {workspace} freeze on Fridays: \"凍結\" <b>🧊</b>";
        var stored = await Owner.StoreAsync(new() { Text = text, Title = "Freeze", Workspace = workspace }, similar: true);
        Check(stored.Similar is not null);
        var found = await Owner.RecallAsync(new() { Query = $"When does {workspace} freeze?", Workspace = workspace });
        Check(found.Items[0].Id == stored.Id && found.Items[0].Text == text);

        var updated = await Owner.UpdateAsync(stored.Id, new() { Title = null, Tags = ["release"] });
        Check(updated is { Title: null, Tags: ["release"] } && updated.Workspace == workspace);
        var then = stored.UpdatedAt.ToOffset(TimeSpan.FromHours(2));
        Same((await Owner.GetAsync(stored.Id, new() { AsOf = then })).Title, "Freeze");

        Check(!(await Owner.ForgetAsync(stored.Id)).Erased);
        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace, Forgotten = true })), [stored.Id]);
        Same((await Owner.RestoreAsync(stored.Id)).Text, text);
        Check((await Owner.EraseAsync(stored.Id)).Erased);
        await Throws<NotFoundException>(() => Owner.RestoreAsync(stored.Id));
        Same((await Owner.IndexingAsync()).Failed, 0);
    }

    public static async Task AKeyFindsAndRevisesOneMemory()
    {
        var (workspace, key) = (Unique(), "plan & b=é+#");
        Check(await Owner.GetByKeyAsync(key, workspace) is null);
        var expiry = new DateTimeOffset(DateTime.Today.Year + 2, 1, 1, 9, 0, 0, TimeSpan.FromHours(-5));
        var first = await Owner.StoreAsync(new() { Text = "The plan is free.", Key = key, Workspace = workspace });
        await Owner.StoreAsync(new() { Text = "The plan is paid.", Key = key, Workspace = workspace, ExpiresAt = expiry });
        var found = await Owner.GetByKeyAsync(key, workspace);
        Check(found is { Text: "The plan is paid." } && found.Id == first.Id && found.ExpiresAt == expiry);
        Check(await Owner.GetByKeyAsync(key) is null);
        Check((await Owner.UpdateAsync(first.Id, new() { ExpiresAt = null })).ExpiresAt is null);
    }

    public static async Task WhatAnAgentStoresReachesBootstrapAfterReview()
    {
        var workspace = Unique();
        Check((await Owner.MeAsync()).Agent is null);
        var memory = await Assistant.StoreAsync(new() { Text = $"Never force-push to {workspace}.", Workspace = workspace });
        Check(!(await Assistant.BootstrapAsync(new() { Workspace = workspace })).Context.Contains(memory.Text));
        Check(await Owner.PaginateAsync(Routes.ReviewQueue()).AnyAsync(entry => entry.Memory.Id == memory.Id));
        Check((await Owner.ReviewQueueAsync()).Total > 0);

        var change = await Owner.ReviewAsync([new() { Id = memory.Id, Decision = Decision.Approve }]);
        Check((await Assistant.BootstrapAsync(new() { Workspace = workspace })).Context.Contains(memory.Text));
        Same((await Owner.UndoAsync(change.ChangeId)).Items[0].Review, Review.Unreviewed);
    }

    public static async Task AFoldIsListedAndUndone()
    {
        var workspace = Unique();
        var memory = new NewMemory { Text = $"Releases of {workspace} are tagged from main.", Workspace = workspace };
        var (kept, copy) = (await Owner.StoreAsync(memory), await Assistant.StoreAsync(memory));
        ValueTask<Fold?> Find() => Owner.FoldsAsync().FirstOrDefaultAsync(fold => fold.Copy.Id == copy.Id);
        Same((await Eventually(Find)).Survivor.Id, kept.Id);
        await Owner.RestoreAsync(copy.Id);
        Check(await Find() is null);
    }

    public static async Task AReportOfMissingCodeMarksANote()
    {
        var workspace = Unique();
        var note = await Owner.StoreAsync(new() { Text = "Seed with scripts/seed.sh.", Workspace = workspace, Commit = new('a', 40) });
        CodeFinding finding = new() { Name = "scripts/seed.sh", Fate = Fate.Gone };
        await Assistant.ReportCodeAsync(new()
        {
            Commit = new('b', 40),
            Notes = [new() { Id = note.Id, Revision = note.Revision, Findings = [finding] }],
        });
        var found = await Owner.RecallAsync(new() { Query = "scripts/seed.sh", Workspace = workspace });
        Same(found.Items.Single(item => item.Id == note.Id).MayBeOutdated, true);
    }

    public static async Task AConversationIsSubmitted()
    {
        var source = await Owner.SubmitConversationAsync(new()
        {
            Retain = true,
            Messages = [new() { Role = "user", Content = "We always deploy on Tuesdays." }],
        });
        var kept = await Owner.CallAsync(Routes.GetSource(source.Id));
        Check(kept.Messages is [{ Text: "We always deploy on Tuesdays." }]);
    }

    public static async Task ListsFetchPagesAsTheyAreWanted()
    {
        var workspace = Unique();
        using var proxy = new Proxy();
        var stored = await Owner.StoreBatchAsync(Enumerable.Range(0, 7).Select(n =>
            new NewMemory { Text = $"Step {n}", Workspace = workspace, Metadata = new() { ["n"] = n } }));
        var memories = proxy.Client().ListAsync(new() { Workspace = workspace }, pageSize: 3);
        await memories.FirstAsync();
        Same(proxy.Arrivals.Count, 1);
        var listed = await Ids(memories);
        Same([.. listed.Order()], stored.Select(one => one.Id).Order().ToList());
        Same(proxy.Arrivals.Count, 4);

        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace, Limit = 4 }, pageSize: 3)), listed[..4]);
        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace, Limit = 0 })), []);
        JsonObject late = new() { ["n"] = new JsonObject { ["$gte"] = 5 } };
        var some = Owner.ListAsync(new() { Workspace = workspace, Metadata = late, Status = Status.Active, Kind = null });
        Same(await some.CountAsync(), 2);
        var page = await Owner.CallAsync(Routes.ListMemories(new() { Workspace = workspace, Limit = 5 }));
        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace, Cursor = page.NextCursor })), listed[5..]);
    }

    public static async Task OneCallCreatesUpdatesAndDeletes()
    {
        var workspace = Unique();
        var two = await Owner.StoreBatchAsync(
            [new() { Text = "Red.", Workspace = workspace }, new() { Text = "Oak.", Workspace = workspace }]);
        await Owner.CallAsync(Routes.ChangeMemories(new()
        {
            Items =
            [
                new() { Create = new() { Text = "Seven.", Workspace = workspace } },
                new() { Update = new() { Id = two[0].Id, Patch = new() { Text = "Blue." } } },
                new() { Delete = new() { Id = two[1].Id } },
            ],
        }));
        Same(await Owner.ListAsync(new() { Workspace = workspace }).Select(one => one.Text).Order().ToListAsync(), ["Blue.", "Seven."]);
    }

    public static async Task PagesAreFoundByFolderPathAndLinkAndReported()
    {
        var slug = Unique();
        async Task<Guid> Upload(string name, string text) =>
            (await Owner.CallAsync(Routes.UploadFile(Encoding.UTF8.GetBytes(text), new() { Name = name, Domain = slug }))).Stored[0];
        await Owner.CallAsync(Routes.CreateDomain(
            new() { Slug = slug, Name = "Book", Visibility = Visibility.Organization, Labels = [slug] }));
        var leave = await Upload("hr/leave.md", "Leave is paid with the [salary](../money/pay%20day.md#when).");
        var pay = await Upload("money/pay day.md", $"The salary comes on Friday, by {slug}.");

        Same((await Owner.DomainsAsync(new() { Label = slug })).Single().Slug, slug);
        Same((await Assistant.SearchKnowledgeAsync(new() { Query = slug })).Items[0].Id, pay);
        var found = await Assistant.SearchKnowledgeAsync(new() { Query = "salary", Filter = new() { Folder = "money" } }, slug);
        Same(found.Items.Single().Id, pay);
        Same((await Assistant.ReadPageAsync(slug, "hr/leave.md")).Id, leave);
        Same((await Assistant.ReadPageAsync(slug, "../money/pay%20day.md#when", linkedFrom: leave)).Id, pay);
        var day = new DateOnly(2040, 2, 3);
        var dated = await Owner.CallAsync(Routes.AddDocument(slug, new() { Title = "NDA", Text = "Sign it.", ReviewBy = day }));
        Same((await Owner.CallAsync(Routes.GetDocumentRevision(slug, dated.Id, 1))).ReviewBy, day);

        var report = await Assistant.ReportDocumentAsync(slug, pay, new() { Text = "It comes on Monday now." });
        Same((await Owner.PaginateAsync(Routes.ListFeedback(slug)).SingleAsync()).Id, report.Id);
        // A domain takes the place of the client's space.
        Same((await Owner.InSpace("private").CallAsync(Routes.ExportMemories(new() { Domain = slug }))).Memories.Count, 3);
        await Owner.CallAsync(Routes.DeleteDomain(slug));
        Same((await Owner.DomainsAsync(new() { Label = slug })).Count, 0);
    }

    public static async Task InSpaceReachesRuntimeMemory()
    {
        var workspace = Unique();
        var agent = (await Assistant.MeAsync()).Agent!;
        await Owner.CallAsync(Routes.UpdateAgent(
            agent.Id, new() { Memory = new() { Store = "managed", Read = "tool", Write = "tool" } }));
        var stored = await Assistant.InSpace("runtime").StoreAsync(new() { Text = "The cursor is at 40.", Workspace = workspace });
        var runtime = Owner.InSpace($"runtime:{agent.Name}");
        Same(await Ids(runtime.ListAsync(new() { Workspace = workspace })), [stored.Id]);
        Same(await Ids(Owner.ListAsync(new() { Workspace = workspace })), []);
        // The audit log's `space` is another thing, and its export is text.
        Check(JsonNode.Parse((await runtime.CallAsync(Routes.ExportEvents())).Split('\n')[0])!["action"] is not null);
    }

    public static async Task ANameInAPathStaysOneName()
    {
        var key = $"../{Unique()}/é\\ ?a=%2F#b";
        await Owner.CallAsync(Routes.PutNote(key, new() { Value = new JsonArray(1, null) }));
        var note = await Owner.CallAsync(Routes.GetNote(key));
        Same(note.Key, key);
        Same(note.Value?.ToJsonString(), "[1,null]");
    }
}
