using System.Globalization;
using System.Runtime.CompilerServices;

namespace Cairn.Memory;

/// <summary>
/// Speaks to one Cairn server for one credential. The everyday routes have methods, and <c>CallAsync</c> and
/// <c>PaginateAsync</c> reach the rest. One client may serve all of a program's threads.
/// </summary>
public sealed partial class CairnClient
{
    private const int PageSize = 100;

    private readonly Settings settings;
    private readonly Runs runs;
    private readonly string token;
    private readonly string? space;
    private readonly Person? person;

    /// <summary>Without options, it reads <c>CAIRN_URL</c> and <c>CAIRN_TOKEN</c>.</summary>
    public CairnClient(CairnOptions? options = null)
    {
        settings = Settings.From(options ?? new());
        token = Settings.CheckedToken(options?.Token ?? Environment.GetEnvironmentVariable("CAIRN_TOKEN"));
        runs = new(settings);
    }

    private CairnClient(CairnClient first, string token, string? space, Person? person) =>
        (settings, runs, this.token, this.space, this.person) = (first.settings, first.runs, token, space, person);

    /// <summary>The same server, with another credential.</summary>
    public CairnClient WithToken(string token) => new(this, Settings.CheckedToken(token), space, null);

    /// <summary>The same caller in <c>private</c>, <c>runtime</c> or <c>runtime:&lt;agent name&gt;</c>.</summary>
    public CairnClient InSpace(string space) => new(this, token, Wire.Name(space, nameof(space)), person);

    /// <summary>Sends a request, as in <c>CallAsync(Routes.GetEntity("Ana"))</c>.</summary>
    /// <param name="request">From <see cref="Routes"/>.</param>
    /// <param name="idempotencyKey">For a write. Default: a random one, which covers this call's retries.</param>
    /// <param name="cancellationToken">Ends the call and its retries.</param>
    public async Task<TReply> CallAsync<TReply>(
        ApiRequest<TReply> request, string? idempotencyKey = null, CancellationToken cancellationToken = default)
    {
        var answer = await SendAsync(request, idempotencyKey, cancellationToken).ConfigureAwait(false);
        return request.Read(answer.Checked());
    }

    /// <summary>Sends a request that is answered with nothing.</summary>
    /// <inheritdoc cref="CallAsync{TReply}"/>
    public async Task CallAsync(
        ApiRequest request, string? idempotencyKey = null, CancellationToken cancellationToken = default) =>
        (await SendAsync(request, idempotencyKey, cancellationToken).ConfigureAwait(false)).CheckEmpty();

    /// <summary>
    /// The items of a paged route: all of them, or as many as the request's <c>Limit</c>. A page is fetched when its
    /// first item is wanted.
    /// </summary>
    public async IAsyncEnumerable<TItem> PaginateAsync<TPage, TItem>(
        PagedRequest<TPage, TItem> request,
        int pageSize = PageSize,
        [EnumeratorCancellation] CancellationToken cancellationToken = default)
        where TPage : IPage<TItem>
    {
        ArgumentNullException.ThrowIfNull(request);
        ArgumentOutOfRangeException.ThrowIfLessThan(pageSize, 1);
        var query = request.Query;
        var left = query.TryGetValue("limit", out var limit) ? long.Parse(limit, CultureInfo.InvariantCulture) : long.MaxValue;
        while (left != 0)
        {
            query = query.SetItem("limit", Math.Min(pageSize, left).ToString(CultureInfo.InvariantCulture));
            var page = await CallAsync(request.With(query), null, cancellationToken).ConfigureAwait(false);
            foreach (var item in page.Items) yield return item;
            if (page.NextCursor is not { } cursor) break;
            query = query.SetItem("cursor", cursor);
            left -= page.Items.Count;
        }
    }

    private async Task<Answer> SendAsync(ApiRequest request, string? idempotencyKey, CancellationToken cancellationToken)
    {
        var exchange = new Exchange(settings, request, space, idempotencyKey);
        if (person is not { } whom) return await exchange.SendAsync(token, cancellationToken).ConfigureAwait(false);
        for (Run? refused = null; ;)
        {
            var run = await runs.GetAsync(whom, refused, cancellationToken).ConfigureAwait(false);
            var answer = await exchange.SendAsync(run.Credential.Token, cancellationToken).ConfigureAwait(false);
            if (answer.Status != 401 || refused is not null) return answer;
            refused = run;
        }
    }
}
