namespace Cairn.Memory;

/// <summary>Checked options. No message repeats the address or the token, since they may be swapped.</summary>
internal sealed record Settings(string Url, int Attempts, TimeSpan Timeout, HttpClient Http, TimeProvider Clock)
{
    private const string DefaultUrl = "http://127.0.0.1:7411";

    // One pool for the process, so that a client has nothing to dispose of.
    private static readonly HttpClient Direct = Pool(useProxy: false);
    private static readonly HttpClient Proxied = Pool(useProxy: true);

    public static Settings From(CairnOptions options)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(options.Attempts, 1);
        ArgumentNullException.ThrowIfNull(options.TimeProvider);
        // A timer takes nothing longer.
        var timeout = options.Timeout.TotalMilliseconds > int.MaxValue
            ? System.Threading.Timeout.InfiniteTimeSpan
            : options.Timeout;
        if (timeout != System.Threading.Timeout.InfiniteTimeSpan)
            ArgumentOutOfRangeException.ThrowIfLessThanOrEqual(options.Timeout, TimeSpan.Zero);
        var inherited = Environment.GetEnvironmentVariable("CAIRN_URL");
        var url = CheckedUrl(options.Url ?? (string.IsNullOrEmpty(inherited) ? DefaultUrl : inherited));
        // A proxy cannot reach this machine's loopback, and would be sent the token in the clear.
        var http = options.HttpClient ?? (url.IsLoopback ? Direct : Proxied);
        return new(url.GetLeftPart(UriPartial.Path).TrimEnd('/'), options.Attempts, timeout, http, options.TimeProvider);
    }

    public static string CheckedToken(string? token) => string.IsNullOrWhiteSpace(token)
        ? throw new ArgumentException("there is no token: pass one, or set CAIRN_TOKEN")
        : Wire.HeaderWord(token.Trim(), "the token");

    private static Uri CheckedUrl(string text)
    {
        if (!Uri.TryCreate(text, UriKind.Absolute, out var url) || url.Scheme is not ("http" or "https"))
            throw new ArgumentException("the server's address must be an http or https URL");
        if (url.UserInfo + url.Query + url.Fragment != "")
            throw new ArgumentException("the server's address cannot hold a user, a query or a fragment");
        return url;
    }

    private static HttpClient Pool(bool useProxy)
    {
        var handler = new SocketsHttpHandler
        {
            AllowAutoRedirect = false,
            UseCookies = false,
            UseProxy = useProxy,
            // A new connection looks the name up again.
            PooledConnectionLifetime = TimeSpan.FromMinutes(5),
        };
        return new(handler) { Timeout = System.Threading.Timeout.InfiniteTimeSpan };
    }
}
