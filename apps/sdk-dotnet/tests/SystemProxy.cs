using System.Net;

namespace Tests;

/// <summary>Stands for <c>HTTP_PROXY</c>, and makes no exception for loopback.</summary>
internal sealed class SystemProxy : IWebProxy
{
    public static readonly SystemProxy Instance = new();

    public Uri? Address { get; set; }

    public ICredentials? Credentials { get; set; }

    public Uri? GetProxy(Uri destination) => Address;

    public bool IsBypassed(Uri host) => Address is null;
}
