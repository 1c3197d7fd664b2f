namespace Cairn.Memory;

/// <summary>A call failed.</summary>
public abstract class CairnException(string message, Exception? cause = null) : Exception(message, cause);

/// <summary>No answer came from Cairn. A write may or may not have happened.</summary>
public sealed class TransportException(string message, Exception? cause = null) : CairnException(message, cause);

/// <summary>Cairn answered with a problem document. Read <see cref="Code"/> and <see cref="Field"/>.</summary>
public class ApiException(Problem problem, TimeSpan? retryAfter = null) : CairnException(Describe(problem))
{
    /// <summary>The whole document.</summary>
    public Problem Problem => problem;

    /// <summary>The HTTP status.</summary>
    public int Status => problem.Status;

    /// <summary>Which error it is.</summary>
    public string Code => problem.Code;

    /// <summary>The explanation for people.</summary>
    public string Detail => problem.Detail;

    /// <summary>The input that is at fault.</summary>
    public string? Field => problem.Field;

    /// <summary>Finds the request in the server's log.</summary>
    public string? RequestId => problem.RequestId;

    /// <summary>How long the server asks the caller to wait.</summary>
    public TimeSpan? RetryAfter => retryAfter;

    internal static ApiException For(Problem problem, TimeSpan? retryAfter) => problem.Status switch
    {
        400 or 413 or 422 => new InvalidRequestException(problem, retryAfter),
        401 => new UnauthenticatedException(problem, retryAfter),
        403 => new ForbiddenException(problem, retryAfter),
        404 => new NotFoundException(problem, retryAfter),
        409 => new ConflictException(problem, retryAfter),
        429 => new ThrottledException(problem, retryAfter),
        >= 500 => new ServerException(problem, retryAfter),
        _ => new ApiException(problem, retryAfter),
    };

    private static string Describe(Problem problem) =>
        $"{problem.Detail} ({problem.Code}{(problem.RequestId is { } id ? $", request {id}" : "")})";
}

/// <summary>The request is malformed, or a field is missing, wrong or too large.</summary>
public sealed class InvalidRequestException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>The token is unknown, expired or revoked.</summary>
public sealed class UnauthenticatedException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>The caller may see the thing, and may not do this to it.</summary>
public sealed class ForbiddenException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>It does not exist, or the caller may not see it.</summary>
public sealed class NotFoundException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>The request conflicts with what is stored.</summary>
public sealed class ConflictException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>A rate limit or a quota is spent.</summary>
public sealed class ThrottledException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);

/// <summary>Cairn could not finish the request. A write may or may not have happened.</summary>
public sealed class ServerException(Problem problem, TimeSpan? retryAfter = null)
    : ApiException(problem, retryAfter);
