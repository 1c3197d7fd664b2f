//! Filters and paths, and what they match.

use serde_json::Value;

use crate::{field, items};

#[derive(Clone, Debug)]
pub enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    Present(Path),
    Compare(Path, Operator, Value),
}

/// `attribute[filter].part`
#[derive(Clone, Debug)]
pub struct Path {
    pub attribute: String,
    pub filter: Option<Box<Filter>>,
    pub part: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Contains,
    StartsWith,
    EndsWith,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
}

impl Filter {
    pub fn matches(&self, resource: &Value) -> bool {
        match self {
            Self::Any(filters) => filters.iter().any(|filter| filter.matches(resource)),
            Self::All(filters) => filters.iter().all(|filter| filter.matches(resource)),
            Self::Not(filter) => !filter.matches(resource),
            Self::Present(path) => path.values(resource).next().is_some(),
            Self::Compare(path, operator, wanted) => path.values(resource).any(|found| {
                let exact = path.is("id") || path.is("externalId");
                operator.holds(found.get("value").unwrap_or(found), wanted, exact)
            }),
        }
    }

    /// The text that the attribute must equal, if that is all that the filter says.
    pub fn equality(&self, attribute: &str) -> Option<&str> {
        match self {
            Self::Compare(path, Operator::Equal, value) if path.is(attribute) => value.as_str(),
            _ => None,
        }
    }
}

impl Path {
    fn is(&self, attribute: &str) -> bool {
        self.attribute.eq_ignore_ascii_case(attribute)
            && self.filter.is_none()
            && self.part.is_none()
    }

    pub(crate) fn selects(&self, item: &Value) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.matches(item))
    }

    fn values<'a>(&self, resource: &'a Value) -> impl Iterator<Item = &'a Value> {
        let within = |value: &'a Value, name: &str| field(value.as_object()?, name);
        let all = within(resource, &self.attribute).map_or(&[][..], items);
        all.iter().filter(|item| self.selects(item)).filter_map(move |item| match &self.part {
            Some(part) => within(item, part),
            None => Some(item),
        })
    }
}

impl Operator {
    fn holds(self, found: &Value, wanted: &Value, exact: bool) -> bool {
        let (Some(found), Some(wanted)) = (found.as_str(), wanted.as_str()) else {
            return self == Self::Equal && found == wanted;
        };
        let [found, wanted] =
            [found, wanted].map(|text| if exact { text.into() } else { text.to_lowercase() });
        match self {
            Self::Equal => found == wanted,
            Self::Contains => found.contains(&wanted),
            Self::StartsWith => found.starts_with(&wanted),
            Self::EndsWith => found.ends_with(&wanted),
            Self::Greater => found > wanted,
            Self::GreaterOrEqual => found >= wanted,
            Self::Less => found < wanted,
            Self::LessOrEqual => found <= wanted,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn filters_match_as_the_rfc_says() {
        let user = json!({
            "userName": "Ada@Example.com", "externalId": "Ab", "active": true, "name": { "givenName": "Ada" },
            "emails": [{ "type": "work", "value": "ada@example.com" }, { "type": "home", "value": "a@home.test" }],
        });
        for (filter, expected) in [
            (r#"USERNAME Eq "ada@example.com""#, true),
            (r#"urn:ietf:params:scim:schemas:core:2.0:User:name.givenName sw "a""#, true),
            (r#"externalId eq "ab""#, false),
            (r#"externalId ne "ab""#, true),
            (r#"emails co "home""#, true),
            (r#"emails[type eq "work"].value ew "home.test""#, false),
            (r#"emails[type eq "home" and value ew ".test"]"#, true),
            (r#"active eq true or title pr and active eq false"#, true),
            (r#"(active eq true or title pr) and active eq false"#, false),
            (r#"not(title pr) and userName gt "a" and userName le "b""#, true),
            (r#"userName eq "say \"and\" )""#, false),
        ] {
            assert_eq!(
                filter.parse::<Filter>().expect(filter).matches(&user),
                expected,
                "{filter}"
            );
        }
    }

    #[test]
    fn what_is_no_filter_is_refused() {
        let deep = format!("{}a pr{}", "(".repeat(17), ")".repeat(17));
        let long = format!("a eq \"{}\"", "x".repeat(4000));
        for filter in [
            "", "a", "a eq", "a is 1", "a eq b", "(a pr", "a pr)", "a pr and", "a eq []", "é pr",
            &deep, &long,
        ] {
            assert!(filter.parse::<Filter>().is_err(), "{filter}");
        }
    }
}
