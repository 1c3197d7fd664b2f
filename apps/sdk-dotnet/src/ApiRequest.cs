using System.Collections.Immutable;

namespace Cairn.Memory;

/// <summary>What a function of <see cref="Routes"/> gives, for a client to send.</summary>
public class ApiRequest
{
    internal ApiRequest(HttpMethod method, string path, Repeat repeat) => (Method, Path, Repeat) = (method, path, repeat);

    /// <summary>The HTTP method.</summary>
    public HttpMethod Method { get; }

    /// <summary>The path, without the query.</summary>
    public string Path { get; }

    internal Repeat Repeat { get; }

    internal ImmutableDictionary<string, string> Query { get; init; } = [];

    internal Body? Body { get; init; }

    internal bool TakesSpace { get; init; }
}

/// <summary>A request that knows the type of its reply.</summary>
public class ApiRequest<TReply> : ApiRequest
{
    internal ApiRequest(HttpMethod method, string path, Repeat repeat, Func<Answer, TReply> read)
        : base(method, path, repeat) => Read = read;

    internal Func<Answer, TReply> Read { get; }
}

/// <summary>A request for a list that comes in pages.</summary>
public sealed class PagedRequest<TPage, TItem> : ApiRequest<TPage> where TPage : IPage<TItem>
{
    internal PagedRequest(HttpMethod method, string path, Repeat repeat, Func<Answer, TPage> read)
        : base(method, path, repeat, read) { }

    internal PagedRequest<TPage, TItem> With(ImmutableDictionary<string, string> query) =>
        new(Method, Path, Repeat, Read) { Query = query, Body = Body, TakesSpace = TakesSpace };
}

/// <summary>Part of a list.</summary>
public interface IPage<out TItem>
{
    /// <summary>This page's items.</summary>
    IReadOnlyList<TItem> Items { get; }

    /// <summary>Leads to the rest, if there is any.</summary>
    string? NextCursor { get; }
}

/// <summary>An operation's <c>x-repeat</c>: whether it may be sent again when its outcome is unknown.</summary>
internal enum Repeat
{
    Never,
    WithKey,
    Always,
}
