//! Wordings that speak for or against a sentence being worth keeping. The model weighs them.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

pub(super) fn pattern(source: &str) -> Regex {
    // Without Unicode, word boundaries keep the engine on its fast path.
    let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]");
    RegexBuilder::new(&source).case_insensitive(true).build().expect("the pattern is fixed")
}

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($source:literal)+;)+) => {
        $($(#[$doc])* pub(super) static $name: LazyLock<Regex> = LazyLock::new(|| pattern(concat!($($source),+)));)+

        /// The names of the patterns that a text holds.
        pub(super) fn found_in(text: &str) -> Vec<&'static str> {
            let all = [$((stringify!($name), &$name)),+];
            all.into_iter().filter(|(_, pattern)| pattern.is_match(text)).map(|(name, _)| name).collect()
        }
    };
}

patterns! {
    QUOTED = r#""[^"]{12,}"|“[^”]{12,}”"#;
    /// Asked, guessed, proposed or imagined.
    UNSURE = r"\?$|^(why|what|how|which|where|who|is|are|can|could|does|did|do (we|you|i)|should|when (is|do|did))\b|"
        r"\b(maybe|might|probably|perhaps|possibly|would|could|'d|guess|i think|thinks|suspect|suppose|imagine|pretend|"
        r"seems?|not sure|if we|if i|haven't|says|said|reads|i lean|i suggest|i propose|nothing decided|my old|my last job)\b";
    /// True only for the moment.
    PASSING = r"\b(for now|right now|this (once|time|pass|one|afternoon|morning|session)|today|tonight|so far|yet|"
        r"at the moment|temporar\w+|throwaway|while i|until i|one of these days|never mind|lol|haha)\b";
    /// It makes no sense alone.
    DEPENDENT = r"^((yeah|yes|no|ok|okay|so|and|but),? )?(it|that|they|those|these|he|she|there|both|this (is|was|one))\b|"
        r"\b(like (that|this)$|that way|the (first|second|third|other) (one|option))";
    /// A request whose answer is general knowledge or made-up text, and not about the project.
    GENERAL = r"\b(difference between|differ from|in general|generally|explain|what does (this|that|the \w+ (flag|option))|why do people|"
        r"what's the \w+ (command|flag)|what is an?|what's an?|eli5|translate|pretend|draft|summari[sz]e|placeholder|suppose|hypothetical\w*|what would)\b";
    DECISION = r"\b(we('ve| have)? (decided|agreed|chose|picked|settled|standardi[sz]ed)|(go|going|went) with \w+|settled\b|decision\b|"
        r"signed off on|won the vote|standardi[sz]ed on|ruled out|we're (not doing|dropping|moving|switching|keeping|sticking|staying)|"
        r"(is|are) moving (off|to)|from here on|it's going to be|now uses?|(is|are) now (stored|kept)|will live|no exceptions)";
    PREFERENCE = r"\b(always|never|from now on|going forward|in future|i (prefer|hate|dislike|can't stand|don't like|want all)|"
        r"we (don't|do not|only|prefer)|convention|everywhere|throughout|in this (repo|project|codebase)|belongs? in|"
        r"(aren't|isn't|not) (welcome|allowed)|is \w+ only|house (rule|style)|all \w+( \w+){0,3} (goes|go|must|has to|have to))\b";
    PROCEDURE = r"^(to|after|before|whenever|when|every time|if) [^,]{4,}?,? (you |first |the way \w+ is )?(run|use|start|open|trigger|bump|add|set|is \w+,)\b|"
        r"\brun `[^`]+`.*\b(then|first)\b|\bthen run\b|:\n1[.)] |\bmeans (running|triggering)\b|\bare \S+ed with `";
    CAUSE = r"\b(because|root cause|caused by|came from|the (cause|culprit)|turned out|mismatch|"
        r"(was|were) (being \w+|\w+ing|missing|never|not)|(wasn't|weren't|didn't) \w+|so (it|the|every|\w+ing) \w+.*\b(broke|shifted|failed|didn't)|so it broke)\b";
    REMEDIED = r"\b(now|pass(es|ed)?|confirmed|verified|resolve[sd]|fixe[sd]|cured|sorts it|green|gone|no more|none|zero since|works|launches|stays|working|clean|succeed\w*)\b";
    UNSOLVED = r"\b(still (fails|hangs|crashes|broken|failing|happens)|same error|didn't help|wasn't the cause|put it back|inconclusive|no idea)\b";
    REMEDY = r"^(i|we) (\w+ed|set|made|put)\b|^(with|after|\w+ing)\b|\b(now|set)\b";
    /// It denies something, or says that it has changed.
    REVERSAL = r"\b(not|no longer|never|stop\w*|instead|anymore|switch\w*|moved|dropp\w+|except)\b|n't\b";
    /// It opens by saying that it is meant to last.
    DECLARED = r"^((also|and|please|oh|btw|by the way),? )*(we('ve| have)? (decided|agreed) (to|that)|we (chose|use|always|never)|"
        r"i prefer|always|never|from now on|going forward|remember( that|:|,)|keep in mind|for future reference),? \S+ \S";
    /// It takes back what came before it.
    RETRACTION = r"\b(scratch that|actually,? no|ignore that|forget that|on second thoughts?|i take that back)\b";
    /// It names the cause of a fault outright.
    DIAGNOSIS = r"\b(root cause (is|was)|(was|were) caused by|the (cause|culprit) was)\b";
    /// It happens by the calendar.
    RECURRING = r"\b(on|every|each) (other )?((mon|tues|wednes|thurs|fri|satur|sun)days|week(days|ends))\b|"
        r"\b(every|each) (other )?(\w*day|night|morning|week|sprint|month|quarter|year)\b";
    /// Who the speaker is.
    PERSONAL = r"^(i (live|work|was born|grew up) (in|at|for|on|from|as)|i( am|'m) (an?|the|allergic|based|vegetarian|vegan)|"
        r"i (use|own|speak|like|love|report to|have an?)|my \w+('s \w+| \w+)? (is|are) (called|named|(?-i:[A-Z])\w*))\b";
    /// An order for the moment, or a report of what was just done or is under way.
    ERRAND = r"^((ok|okay|so|and|but|now|just|also|then|please|first|yes|no),? )*(i|i'\w+|you|your|my|me|let|let's|thanks|sorry|"
        r"\w+ed|\w+ing|ran|made|done|left|took|got|add|make|remove|delete|rename|run|try|show|give|tell|check|look|open|write|move|put|change|"
        r"fix|update|revert|explain|review|figure|go|skip|leave|stop|wait|hold|bump|print|list|find|take|here|all (done|good|\w+ pass))\b";
    PRESENT = r"\b(is|are|isn't|aren't|has|have|does|doesn't|don't|must|can't|cannot|needs?|gets?|goes|go|stays?|will|won't|"
        r"(live|use|run|own|come|take|read|write|return|hold|keep|send|mean|require|handle|expect|count|belong|expire)s?)\b|"
        r"[a-z]{3}[^s ]s (the|an?|its|all|every|only|them|us|`)";
    /// It speaks of this moment's work.
    SITUATED = r"\b(i|i'm|i've|i'll|me|you|your|yours|still|already|currently|just|again|looks|passing|failing|running|pass|passes|"
        r"lines? \d+|usually|typically|often|generally|people|means|here|these|those|how|why|what|fine|getting)\b";
}
