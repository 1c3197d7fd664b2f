namespace Cairn.Memory;

/// <summary>Someone whom an application acts for, under its token.</summary>
internal readonly record struct Person(string Token, string? Member = null, string? Subject = null);

internal sealed record Run(IssuedCredential Credential, TimeSpan Length);

/// <summary>Starts the runs in which an application acts, and keeps each until a third of it is left.</summary>
internal sealed class Runs(Settings settings)
{
    private const int MostKept = 10_000;

    private readonly Lock gate = new();
    private readonly Dictionary<Person, LinkedListNode<Entry>> byPerson = [];
    private readonly LinkedList<Entry> oldestFirst = [];

    /// <summary>The person's current run, unless that is <paramref name="refused"/>.</summary>
    public Task<Run> GetAsync(Person person, Run? refused, CancellationToken cancellationToken)
    {
        cancellationToken.ThrowIfCancellationRequested();
        lock (gate)
        {
            if (!byPerson.TryGetValue(person, out var kept) || !IsUsable(kept.Value, refused))
            {
                Remove(person);
                while (oldestFirst.First?.Value is { } oldest && (byPerson.Count >= MostKept || !IsUsable(oldest, null)))
                    Remove(oldest.Person);
                // Others may come to wait for it, so no one caller can cancel it.
                var run = Task.Run(() => StartAsync(person), CancellationToken.None);
                kept = byPerson[person] = oldestFirst.AddLast(new Entry(person, settings.Clock.GetTimestamp(), run));
            }
            return kept.Value.Run.WaitAsync(cancellationToken);
        }
    }

    public void Forget(Person person)
    {
        lock (gate) Remove(person);
    }

    private void Remove(Person person)
    {
        if (byPerson.Remove(person, out var kept)) oldestFirst.Remove(kept);
    }

    private bool IsUsable(Entry entry, Run? refused)
    {
        if (!entry.Run.IsCompleted) return true;
        if (!entry.Run.IsCompletedSuccessfully) return false;
        var run = entry.Run.Result;
        return run != refused && settings.Clock.GetElapsedTime(entry.AskedAt) < run.Length * 2 / 3;
    }

    private async Task<Run> StartAsync(Person person)
    {
        var request = Routes.StartRun(new() { Member = person.Member, Subject = person.Subject });
        var answer = await new Exchange(settings, request).SendAsync(person.Token, default).ConfigureAwait(false);
        var run = request.Read(answer.Checked());
        // Both times are the server's, so the two clocks need not agree.
        return new(run, run.ExpiresAt - run.CreatedAt);
    }

    private sealed record Entry(Person Person, long AskedAt, Task<Run> Run);
}
