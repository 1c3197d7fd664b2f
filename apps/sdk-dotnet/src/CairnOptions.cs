namespace Cairn.Memory;

/// <summary>A client's settings. They are read once, when the client is made.</summary>
public sealed class CairnOptions
{
    /// <summary>The server. Default: <c>CAIRN_URL</c>, or else <c>http://127.0.0.1:7411</c>.</summary>
    public string? Url { get; set; }

    /// <summary>A person's, an agent's or an application's token. Default: <c>CAIRN_TOKEN</c>.</summary>
    public string? Token { get; set; }

    /// <summary>How often a request is sent, at most. Default: 4.</summary>
    public int Attempts { get; set; } = 4;

    /// <summary>How long one attempt may take. Default: 2 minutes.</summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromMinutes(2);

    /// <summary>
    /// For your own certificates, proxy or pool. Turn off its handler's <c>AllowAutoRedirect</c>. It stays yours to
    /// dispose of.
    /// </summary>
    public HttpClient? HttpClient { get; set; }

    /// <summary>The clock for the waits between attempts, and for renewing runs.</summary>
    public TimeProvider TimeProvider { get; set; } = TimeProvider.System;
}
