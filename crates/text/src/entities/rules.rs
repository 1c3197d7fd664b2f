//! The wordings that state a relation between the name before them and the name after.
//!
//! Patterns match folded words, each followed by a space.

use std::sync::LazyLock;

use regex::Regex;

use super::Kind::{self, Date, Organization, Person, Place, Project, Skill, Technology};

pub(super) const ROLE: &str = "(ceo|cto|cfo|coo|ciso|cio|vp|pm|dri|sre|engineer|developer|dev|designer|manager|director|head|lead|\
    founder|co-founder|cofounder|president|analyst|scientist|architect|researcher|recruiter|consultant|contractor|intern|counsel|\
    lawyer|accountant|controller|officer|executive|rep|contact|champion|buyer|specialist|admin|administrator|writer|professor|\
    coordinator|supervisor|auditor|boss|hire|junior|member|partner|chair|treasurer)";

/// What may stand between a cue and its object.
const DETERMINER: &str =
    "(both |all |mostly |mainly |only )?(the |a |an |our )?(project |dr |mr |ms |prof )?";
/// An apposition before the object, as in "built its own booking tool, SkyDesk".
const DESCRIPTION: &str = "((the|a|an|our|its|their|his|her) ([a-z-]+ ){1,3}(, |called |named ))?";

const ANYONE: &[Kind] = &[Person, Organization];
const ANYTHING: &[Kind] = &[Project, Person, Organization];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A verb, whose subject may stand some way back.
    Verb,
    /// A verb that says when it began, if its sentence has a date.
    Begins,
    Ends,
    /// A verb in the past tense, which says that it is over.
    Past,
    /// It hangs on the name just before it: "Ana from Acme".
    Attached,
}

pub(super) struct Rule {
    pub form: Form,
    pub cue: Regex,
    pub left: &'static [Kind],
    pub right: &'static [Kind],
    pub relation: &'static str,
    /// The name on the right is the subject.
    pub reversed: bool,
}

type Row<'a> = (Form, &'static [Kind], &'static str, &'static [Kind], &'a str);

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

/// In the order in which they are tried. A relation that starts with `<` is reversed.
#[rustfmt::skip]
pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    use Form::{Attached, Begins, Ends, Past, Verb};
    let titled = format!("((a|an|the|our|their|my|now|currently|new) )*([a-z-]+ ){{0,3}}{ROLE}( of( [a-z-]+){{1,2}})?");
    let is = "(is|are|am|'s|'m|'re)";
    let table: &[Row] = &[
        (Ends, &[Person], "works_at", &[Organization], "left|quit|resigned from|retired from|(moved|switched|transferred) from"),
        (Past, &[Person], "works_at", &[Organization], "worked (at|for)|(spent|for) [a-z0-9]+ years at"),
        (Ends, ANYTHING, "uses", &[Technology], "dropped|ditched|retired|(moved|migrated|switched|switching) (away from|from|off)"),
        (Ends, &[Person], "works_on", &[Project], "left|(moved|rolled) off|(moved|switched) from"),
        (Ends, ANYONE, "located_in", &[Place], "(moved|relocated)( its [a-z]+)? from"),
        (Past, ANYONE, "located_in", &[Place], "lived in"),

        (Begins, &[Person], "works_at", &[Organization], "joined|joins|(started|starts|began)( working| work| a new job)? (at|with|for)|(moved|switched|transferred)( over)? to|(hired|recruited) by|(took|accepted|got) a (new )?(job|role|position) (at|with)"),
        (Verb, &[Person], "works_at", &[Organization], &format!("(works?|working|teaches)( as {titled})? (at|for)|employed (by|at)|{is} (now|currently|still) at|{is} (now |currently |still )?(with|on|in|part of)|{titled} (at|of|with|for|from|on|in)|(runs|leads|heads|manages|handles|does)( [a-z]+){{1,2}} (at|for)|leads|heads( up)?|runs|manages|belongs? to|sits (on|in|with)")),
        (Attached, &[Person], "works_at", &[Organization], &format!("(, |\\( )?((now|currently) )?(at|from|of)|over at|on|in|\\(( {titled} ,)?")),
        (Attached, &[Organization], "<works_at", &[Person], &format!("'s( {titled})?( ,| is)?|{titled}( ,)?")),
        (Verb, &[Organization], "<works_at", &[Person], "hired|employs|(led|headed|run|managed) by"),

        (Begins, ANYONE, "located_in", &[Place], "(moved|relocated)( back| its [a-z]+)? to"),
        (Verb, ANYTHING, "located_in", &[Place], &format!("(based|located|headquartered|hosted|settled|living|sits?|resides?) (in|out of)|(works?|working|operates?)( remotely)? (from|out of|in)|(has|have|opened|runs|keeps)( [a-z]+){{0,3}} (offices?|hq|headquarters|warehouses?|plants?|depots?|branch|hub) in|'s (offices?|hq|headquarters) {is} in")),
        (Verb, ANYONE, "located_in", &[Place], "lives? in"),
        (Attached, ANYONE, "located_in", &[Place], "(, )?(based|living) in"),
        (Attached, &[Organization], "located_in", &[Place], "in|, an? ([a-z-]+ ){1,3}in"),
        (Attached, &[Place], "<located_in", ANYONE, "-based( [a-z]+)?"),

        (Verb, &[Person], "reports_to", &[Person], "(reports?|reporting|answers?)( directly)? (in)?to|(works?|working) under|(managed|supervised) by|'s (new |line )?(manager|boss|supervisor) is"),
        (Verb, &[Person], "<reports_to", &[Person], "manages?|supervises?|'s (direct )?reports are"),
        (Attached, &[Person], "reports_to", &[Person], "'s (new |line )?(manager|boss|supervisor)( ,)?"),
        (Verb, &[Person], "knows", &[Person], "knows?|met( with)?|mentors?|mentoring|mentored by|(friends?|colleagues?|classmates?) (with|of)|introduced to|(works?|worked|working|pairs?|paired|pairing|collaborates?)( [a-z]+ly)? with|(talked|spoke|chatted) (to|with)|had (coffee|lunch|dinner) with"),
        (Attached, &[Person], "knows", &[Person], "'s (old |good )?(friend|mentor|mentee|colleague)( ,| is)?"),

        (Verb, &[Person], "skilled_in", &[Skill, Technology], "(expert|expertise|experienced?|specialist|speciali[sz](es|e|ing)|background|skilled|strong|fluent|proficient|certified|trained|versed|comfortable|authority)( is)? (in|on|with|at)|(good|great|excellent|best|solid|sharp|brilliant) (at|on|with)|(gift|talent|knack|person|go-to) for|knows?( (a lot |everything |more )?about)?|speaks?( fluent| native)?|'s (specialty|speciality|strengths?|expertise|field|background) (is|are)( in)?"),
        (Begins, ANYTHING, "uses", &[Technology], "(moved|migrated|switched|moving|ported|upgraded)( over| everything)? to|adopted|standardi[sz]ed on|went with|rewritten in"),
        (Verb, ANYTHING, "uses", &[Technology], "uses?|using|prefers?|(runs?|running|relies|rely|depends?|rests?|built|based|hosted|deployed|live|sits)( entirely| on top)? (on|of)|(written|built|implemented|made|trained|documented|builds|codes?|programs?|develops?|works?|working|deployed|tested) (in|with|on)|(powered|backed) by|writes?|reach(es)? for|sticks? with|talk(s|ing) to|'s (editor|stack|shell|database) is"),
        (Verb, ANYTHING, "uses", &[Technology], "(keeps?|stores?|tracks?|logs?|runs?|manages?|handles?|does|do|builds?|writes?|drafts?|sends?|schedules?|caches|records|collects|models|deploys?|takes|processes|publishes|reads|pulls|gets|monitors?)( [a-z-]+){1,4} (in|with|on|through|via|using|from|to)"),
        (Verb, &[Project], "uses", &[Technology], &format!("{is}( just| all| still| plain| pure)?( an?( [a-z]+)?| on)?")),
        (Attached, &[Project], "uses", &[Technology], ", an?"),

        (Begins, ANYONE, "created", &[Project, Technology, Organization], "created|built|wrote|designed|(co-?)?founded|invented|authored|developed|prototyped|put together|(creator|author|founder) of"),
        (Verb, &[Project, Organization, Technology], "<created", ANYONE, "(created|built|written|designed|(co-?)?founded|developed|started) by"),
        (Begins, ANYONE, "owns", &[Project], "(took|taken|takes) over|inherited"),
        (Verb, ANYONE, "owns", &[Project], "owns?|maintains?|maintaining|leads?|leading|runs|looks? after|(responsible|accountable) for|in charge of|(owner|maintainer|lead|dri) (of|for|on)"),
        (Verb, &[Project], "<owns", ANYONE, "(owned|maintained|led|run|managed) by|belongs to|'s (owner|maintainer|lead|dri) is"),
        (Begins, ANYONE, "works_on", &[Project], "joined|(moved|switched)( over)? (on)?to|assigned to"),
        (Verb, ANYONE, "works_on", &[Project], &format!("(works?|working|heads[- ]down|focused|staffed|{ROLE})( [a-z-]+)? on|contribut(es?|ing) to|{is} (on|building)")),
        (Attached, &[Person], "works_on", &[Project], "on"),

        (Verb, &[Project], "depends_on", &[Project], "(depends?|depending|relies|rely|built) on( top of)?|calls?( into)?|needs?|requires?|uses|consumes|imports|queries|talks to|(reads|pulls|gets|fetches)( [a-z]+){0,3} from"),
        (Verb, &[Project], "<depends_on", &[Project], "(called|used|needed|required|consumed) by"),
        (Verb, &[Project], "part_of", &[Project], "(part|component|module|feature|submodule|piece|subsystem) (of|inside|within)"),
        (Verb, &[Project], "<part_of", &[Project], "includes|contains|consists of"),
        (Verb, &[Organization], "part_of", &[Organization], "(part|subsidiary|division|unit|subgroup|arm|branch) of|(acquired|bought|owned) by|(sits|falls) (under|within)|belong(s|ed) to|rolls up (in)?to"),
        (Verb, &[Organization], "<part_of", &[Organization], "acquired|bought|owns|parent( company)? of"),
        (Ends, &[Project], "scheduled_for", &[Date], "(slipped|moved|pushed) from"),
        (Verb, &[Project], "scheduled_for", &[Date], "((rollout|launch|release|beta|cutover|go-live|migration|deadline|v[0-9.]+) (is )?)?(ships?|shipping|launch(es|ing)?|due|opens|lands|releases|rolls out|(goes|go|going) (live|ga|out|to production)|(scheduled|set|planned|slated|targeted) (for|for (release|launch)|to (ship|launch|go live))|(slipped|moved|pushed|postponed) to)( (on|in|by|for))?( (next|this|early|late))?"),
    ];
    let rule = |&(form, left, relation, right, cue): &Row| {
        let cue = match form {
            Attached => format!("^({cue}) {DETERMINER}$"),
            _ => format!("(?:^| )(?<cue>({cue}) {DESCRIPTION}{DETERMINER})$"),
        };
        Rule { form, cue: pattern(&cue), left, right, relation: relation.trim_start_matches('<'), reversed: relation.starts_with('<') }
    };
    table.iter().map(rule).collect()
});
