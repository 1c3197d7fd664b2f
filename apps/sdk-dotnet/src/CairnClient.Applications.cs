namespace Cairn.Memory;

// What an application does with a hosted agent's credential.
public sealed partial class CairnClient
{
    /// <summary>
    /// A client for someone who is no member, by the application's own id for them. Their run starts when it is first
    /// needed, and is shared and renewed, so this may be called for every message.
    /// </summary>
    public CairnClient ForSubject(string id) => new(this, token, space, new(token, Subject: Wire.Name(id, nameof(id))));

    /// <summary>As <see cref="ForSubject"/>, for the member who has this address.</summary>
    public CairnClient ForMember(string address) =>
        new(this, token, space, new(token, Member: Wire.Name(address, nameof(address))));

    /// <summary>The run that this client acts in, with the <c>Token</c> and <c>McpUrl</c> for an MCP client.</summary>
    /// <exception cref="InvalidOperationException">The client acts for nobody.</exception>
    public async Task<IssuedCredential> RunAsync(CancellationToken cancellationToken = default)
    {
        var whom = person ?? throw new InvalidOperationException("only a client from ForSubject or ForMember has a run");
        var run = await runs.GetAsync(whom, null, cancellationToken).ConfigureAwait(false);
        // A copy, since other clients use the original.
        return new(run.Credential.Json.DeepClone().AsObject());
    }

    /// <summary>The application's subjects. Each one's <c>Value</c> is the id that the application gave.</summary>
    public IAsyncEnumerable<Subject> SubjectsAsync(
        ListSubjectsQuery? query = null, int pageSize = PageSize, CancellationToken cancellationToken = default) =>
        PaginateAsync(Routes.ListSubjects(query), pageSize, cancellationToken);

    /// <summary>All that is kept about a subject, in pages.</summary>
    public IAsyncEnumerable<ExportPage> ExportSubjectAsync(
        string id, int pageSize = PageSize, CancellationToken cancellationToken = default) =>
        PagesAsync(offset => Routes.ExportSubject(id, new() { Limit = pageSize, Offset = offset }), cancellationToken);

    /// <summary>Erases all that is kept about a subject, and ends their runs. The reply is the receipt.</summary>
    public async Task<Erasure> EraseSubjectAsync(string id, CancellationToken cancellationToken = default)
    {
        try
        {
            return await CallAsync(Routes.EraseSubject(id), null, cancellationToken).ConfigureAwait(false);
        }
        finally
        {
            // A call that failed may have erased them all the same.
            runs.Forget(new(token, Subject: id));
        }
    }
}
