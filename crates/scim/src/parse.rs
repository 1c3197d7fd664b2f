//! The grammar of filters and paths.

use std::str::FromStr;

use cairn_core::limits::{SCIM_FILTER_BYTES, SCIM_FILTER_DEPTH};
use serde_json::{Deserializer, Value};

use crate::{
    Error, Kind,
    filter::{Filter, Operator, Path},
    refused,
};

const OPERATORS: [(&str, Operator); 8] = [
    ("eq", Operator::Equal),
    ("co", Operator::Contains),
    ("sw", Operator::StartsWith),
    ("ew", Operator::EndsWith),
    ("gt", Operator::Greater),
    ("ge", Operator::GreaterOrEqual),
    ("lt", Operator::Less),
    ("le", Operator::LessOrEqual),
];

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        whole(text, Parser::any)
            .map_err(|why| refused("invalidFilter", format!("the filter {why}")))
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        whole(text, Parser::path).map_err(|why| refused("invalidPath", format!("the path {why}")))
    }
}

/// The error is what was expected.
type Parsed<T> = Result<T, &'static str>;

fn whole<'a, T>(text: &'a str, rule: fn(&mut Parser<'a>) -> Parsed<T>) -> Result<T, String> {
    if text.len() > SCIM_FILTER_BYTES {
        return Err(format!("is longer than {SCIM_FILTER_BYTES} bytes"));
    }
    let mut parser = Parser { rest: text, depth: 0 };
    let parsed = rule(&mut parser)
        .and_then(|parsed| parser.rest.trim().is_empty().then_some(parsed).ok_or("its end"));
    parsed
        .map_err(|expected| format!("needs {expected} at byte {}", text.len() - parser.rest.len()))
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn any(&mut self) -> Parsed<Filter> {
        self.joined("or", Filter::Any, |parser| parser.joined("and", Filter::All, Self::term))
    }

    fn joined(
        &mut self,
        by: &str,
        join: fn(Vec<Filter>) -> Filter,
        rule: fn(&mut Self) -> Parsed<Filter>,
    ) -> Parsed<Filter> {
        let mut filters = vec![rule(self)?];
        while self.keyword(by) {
            filters.push(rule(self)?);
        }
        Ok(if filters.len() == 1 { filters.remove(0) } else { join(filters) })
    }

    fn term(&mut self) -> Parsed<Filter> {
        if self.keyword("not") {
            return Ok(Filter::Not(self.enclosed('(', ')')?.ok_or("an opening bracket")?.into()));
        }
        if let Some(filter) = self.enclosed('(', ')')? {
            return Ok(filter);
        }
        let path = self.path()?;
        if self.keyword("ne") {
            return Ok(Filter::Not(Filter::Compare(path, Operator::Equal, self.literal()?).into()));
        }
        match OPERATORS.into_iter().find(|(word, _)| self.keyword(word)) {
            Some((_, operator)) => Ok(Filter::Compare(path, operator, self.literal()?)),
            None if self.keyword("pr") || path.filter.is_some() => Ok(Filter::Present(path)),
            None => Err("an operator"),
        }
    }

    fn path(&mut self) -> Parsed<Path> {
        let word = self.word();
        let is_core = |urn: &str| Kind::ALL.iter().any(|kind| kind.urn().eq_ignore_ascii_case(urn));
        let (attribute, mut part) = match word.rsplit_once(':') {
            Some((urn, _)) if !is_core(urn) => (word, None),
            qualified => {
                let name = qualified.map_or(word, |(_, name)| name);
                name.split_once('.').map_or((name, None), |(name, part)| (name, Some(part)))
            }
        };
        if attribute.is_empty() {
            return Err("an attribute");
        }
        let filter = self.enclosed('[', ']')?.map(Box::new);
        if filter.is_some() && self.symbol('.') {
            part = Some(self.word());
        }
        Ok(Path { attribute: attribute.into(), filter, part: part.map(Into::into) })
    }

    fn enclosed(&mut self, open: char, close: char) -> Parsed<Option<Filter>> {
        if !self.symbol(open) {
            return Ok(None);
        }
        self.depth += 1;
        if self.depth > SCIM_FILTER_DEPTH {
            return Err("less nesting");
        }
        let filter = self.any()?;
        self.depth -= 1;
        self.symbol(close).then_some(Some(filter)).ok_or("a closing bracket")
    }

    fn literal(&mut self) -> Parsed<Value> {
        if !self.rest.trim_start().starts_with('"') {
            return self.word().to_ascii_lowercase().parse().map_err(|_| "a value");
        }
        let mut values = Deserializer::from_str(self.rest).into_iter();
        let text = values.next().and_then(Result::ok).ok_or("a string as in JSON")?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(text)
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        self.rest =
            text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_:.$".contains(c));
        &text[..text.len() - self.rest.len()]
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let before = self.rest;
        let found = self.word().eq_ignore_ascii_case(keyword);
        if !found {
            self.rest = before;
        }
        found
    }

    fn symbol(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }
}
