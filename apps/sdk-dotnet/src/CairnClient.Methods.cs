using System.Runtime.CompilerServices;

namespace Cairn.Memory;

// The everyday routes.
public sealed partial class CairnClient
{
    /// <summary>The organization, member and agent that the token stands for.</summary>
    public Task<Me> MeAsync(CancellationToken cancellationToken = default) =>
        CallAsync(Routes.GetMe(), null, cancellationToken);

    /// <summary>Stores a memory. With <c>similar</c>, the reply also has up to three earlier ones like it.</summary>
    [OverloadResolutionPriority(1)] // Or `new() { … }` could be a string too.
    public Task<MemoryView> StoreAsync(
        NewMemory memory,
        bool similar = false,
        string? idempotencyKey = null,
        CancellationToken cancellationToken = default) =>
        CallAsync(Routes.StoreMemory(memory, similar ? new() { Similar = true } : null), idempotencyKey, cancellationToken);

    /// <summary>Stores a memory that is only text.</summary>
    public Task<MemoryView> StoreAsync(string text, CancellationToken cancellationToken = default) =>
        StoreAsync(new NewMemory { Text = text }, cancellationToken: cancellationToken);

    /// <summary>Stores up to 500: all or none.</summary>
    public async Task<IReadOnlyList<Memory>> StoreBatchAsync(
        IEnumerable<NewMemory> memories,
        string? idempotencyKey = null,
        CancellationToken cancellationToken = default) =>
        (await CallAsync(Routes.StoreMemories(new() { Items = [.. memories] }), idempotencyKey, cancellationToken)
            .ConfigureAwait(false)).Items;

    /// <summary>Gets a memory.</summary>
    public Task<MemoryView> GetAsync(
        Guid id, GetMemoryQuery? query = null, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.GetMemory(id, query), null, cancellationToken);

    /// <summary>The memory that was stored with this key in this workspace, or null.</summary>
    public async Task<Memory?> GetByKeyAsync(
        string key, string? workspace = null, CancellationToken cancellationToken = default)
    {
        var request = Routes.GetMemoryByKey(new() { Key = Wire.Name(key, nameof(key)), Workspace = workspace });
        // Outside the try, since a run that cannot start says nothing about the key.
        var answer = await SendAsync(request, null, cancellationToken).ConfigureAwait(false);
        try
        {
            return request.Read(answer.Checked());
        }
        catch (NotFoundException)
        {
            return null;
        }
    }

    /// <summary>The memories that match, newest first: all of them, or <c>Limit</c>.</summary>
    public IAsyncEnumerable<Memory> ListAsync(
        ListMemoriesQuery? query = null, int pageSize = PageSize, CancellationToken cancellationToken = default) =>
        PaginateAsync(Routes.ListMemories(query), pageSize, cancellationToken);

    /// <summary>Edits a memory. If the reply has a <c>ProposalId</c>, the edit waits for the person.</summary>
    public Task<Updated> UpdateAsync(Guid id, MemoryPatch patch, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.UpdateMemory(id, patch), null, cancellationToken);

    /// <summary>Takes a memory out of recall and lists, until <see cref="RestoreAsync"/>.</summary>
    public Task<Forgotten> ForgetAsync(Guid id, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ForgetMemory(id), null, cancellationToken);

    /// <summary>Removes a memory and its history for good.</summary>
    public Task<Forgotten> EraseAsync(Guid id, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ForgetMemory(id, new() { Erase = true }), null, cancellationToken);

    /// <summary>Brings a memory back.</summary>
    public Task<Memory> RestoreAsync(Guid id, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.RestoreMemory(id), null, cancellationToken);

    /// <summary>The memories that answer a query. <c>Context</c> has them as one block for a prompt.</summary>
    [OverloadResolutionPriority(1)]
    public Task<Recall> RecallAsync(RecallRequest request, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.Recall(request), null, cancellationToken);

    /// <summary>Recalls with the default settings.</summary>
    public Task<Recall> RecallAsync(string query, CancellationToken cancellationToken = default) =>
        RecallAsync(new RecallRequest { Query = query }, cancellationToken);

    /// <summary>The reviewed memories and the team's pinned notes, for an agent as it starts.</summary>
    public Task<Bootstrap> BootstrapAsync(
        BootstrapRequest? request = null, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.Bootstrap(request ?? new()), null, cancellationToken);

    /// <summary>Has facts extracted in the background. Under a known <c>ExternalId</c>, only new messages count.</summary>
    public Task<Source> SubmitConversationAsync(
        NewConversation conversation, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.SubmitConversation(conversation), null, cancellationToken);

    /// <summary>Counts the background work that waits, and that failed.</summary>
    public Task<Indexing> IndexingAsync(CancellationToken cancellationToken = default) =>
        CallAsync(Routes.GetIndexing(), null, cancellationToken);

    /// <summary>One page of what awaits review. Deciding shortens the queue, so ask again after it.</summary>
    public Task<Queue> ReviewQueueAsync(
        ReviewQueueQuery? query = null, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ReviewQueue(query), null, cancellationToken);

    /// <summary>Approves or rejects up to 500 memories and proposals, as one change.</summary>
    public Task<Changed> ReviewAsync(
        IEnumerable<BulkVerdict> verdicts, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ReviewAll(new() { Items = [.. verdicts] }), null, cancellationToken);

    /// <summary>Takes a change back.</summary>
    public Task<Changed> UndoAsync(Guid changeId, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.UndoChange(changeId), null, cancellationToken);

    /// <summary>The memories that were folded into others, newest first. Restore a copy to undo one.</summary>
    public IAsyncEnumerable<Fold> FoldsAsync(
        ListFoldsQuery? query = null, int pageSize = PageSize, CancellationToken cancellationToken = default) =>
        PaginateAsync(Routes.ListFolds(query), pageSize, cancellationToken);

    /// <summary>Says what a checkout has of the code that notes name. Findings go to the person.</summary>
    public Task ReportCodeAsync(CodeReport report, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ReportCode(report), null, cancellationToken);

    /// <summary>Lists domains.</summary>
    public async Task<IReadOnlyList<DomainView>> DomainsAsync(
        ListDomainsQuery? query = null, CancellationToken cancellationToken = default) =>
        (await CallAsync(Routes.ListDomains(query), null, cancellationToken).ConfigureAwait(false)).Items;

    /// <summary>Searches the domain with the slug <c>domain</c>, or all that the caller may read.</summary>
    public Task<Recall> SearchKnowledgeAsync(
        RecallRequest request, string? domain = null, CancellationToken cancellationToken = default) =>
        CallAsync(
            domain is null ? Routes.SearchKnowledge(request) : Routes.SearchDomain(domain, request),
            null,
            cancellationToken);

    /// <summary>The document at a path, or behind a link in the one whose id is <c>linkedFrom</c>.</summary>
    public Task<Document> ReadPageAsync(
        string domain, string path, Guid? linkedFrom = null, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.FindDocument(domain, new() { Path = path, From = linkedFrom }), null, cancellationToken);

    /// <summary>Tells its editors that a document is wrong or outdated. They see the member's name.</summary>
    public Task<Feedback> ReportDocumentAsync(
        string domain, Guid id, NewFeedback feedback, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.GiveFeedback(domain, id, feedback), null, cancellationToken);

    /// <summary>The whole space, as pages for <see cref="ImportPageAsync"/>.</summary>
    public IAsyncEnumerable<ExportPage> ExportAsync(
        int pageSize = PageSize, CancellationToken cancellationToken = default) =>
        PagesAsync(offset => Routes.ExportMemories(new() { Limit = pageSize, Offset = offset }), cancellationToken);

    /// <summary>Takes an export's pages in order. What is there already stays as it is.</summary>
    public Task<Imported> ImportPageAsync(ExportPage page, CancellationToken cancellationToken = default) =>
        CallAsync(Routes.ImportMemories(page), null, cancellationToken);

    private async IAsyncEnumerable<ExportPage> PagesAsync(
        Func<long?, ApiRequest<ExportPage>> pageAt, [EnumeratorCancellation] CancellationToken cancellationToken)
    {
        long? offset = null;
        do
        {
            var page = await CallAsync(pageAt(offset), null, cancellationToken).ConfigureAwait(false);
            offset = page.NextOffset;
            yield return page;
        }
        while (offset is not null);
    }
}
