// A support desk's memory of each customer. CAIRN_TOKEN holds a hosted agent's credential.

using Cairn.Memory;

try
{
    var desk = new CairnClient();
    switch (args)
    {
        case ["remember", var customer, var fact]:
            await desk.ForSubject(customer).StoreAsync(fact);
            return 0;
        case ["ask", var customer, var question]:
            Console.WriteLine((await desk.ForSubject(customer).RecallAsync(question)).Context);
            return 0;
        case ["erase", var customer]:
            Console.WriteLine($"Erased. The receipt is {(await desk.EraseSubjectAsync(customer)).Id}.");
            return 0;
        default:
            Console.Error.WriteLine("usage: remember CUSTOMER FACT | ask CUSTOMER QUESTION | erase CUSTOMER");
            return 2;
    }
}
catch (Exception error) when (error is CairnException or ArgumentException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}
