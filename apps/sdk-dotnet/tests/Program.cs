// Runs every public method of the `…Tests` classes, or those whose names hold one of the arguments.

using System.Reflection;

var tests = (
    from type in Assembly.GetExecutingAssembly().GetTypes()
    where type.Name.EndsWith("Tests", StringComparison.Ordinal)
    from method in type.GetMethods(BindingFlags.Public | BindingFlags.Static)
    let name = $"{type.Name}.{method.Name}"
    where args.Length == 0 || args.Any(name.Contains)
    select (name, run: method.CreateDelegate<Func<Task>>())).ToList();

// The process has one default proxy, which it reads once.
HttpClient.DefaultProxy = Tests.SystemProxy.Instance;

var failed = 0;
foreach (var (name, run) in tests)
{
    try
    {
        await run().WaitAsync(TimeSpan.FromMinutes(3));
        Console.WriteLine($"ok      {name}");
    }
    catch (Exception error)
    {
        failed++;
        Console.WriteLine($"FAILED  {name}\n{error}");
    }
}
Console.WriteLine($"{tests.Count - failed} passed, {failed} failed");
return failed == 0 && tests.Count > 0 ? 0 : 1;
