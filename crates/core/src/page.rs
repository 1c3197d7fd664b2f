use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, input, limits};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass this as `cursor` for the next page. Null on the last one.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Makes a page from rows fetched with one to spare.
    pub fn new(mut items: Vec<T>, limit: u32, cursor_of: impl Fn(&T) -> String) -> Self {
        let more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next_cursor: items.last().filter(|_| more).map(cursor_of), items }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(deny_unknown_fields)]
pub struct PageRequest {
    /// Items on a page, 1 to 1,000. Default 50.
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

impl PageRequest {
    pub fn limit(&self) -> Result<u32> {
        input::within("limit", self.limit.unwrap_or(50), 1..=limits::PAGE_ITEMS)
    }

    pub fn cursor<T: FromStr>(&self) -> Result<Option<T>> {
        let invalid = |_| Error::invalid("cursor", "must be the next_cursor of an earlier page");
        self.cursor.as_deref().map(|cursor| cursor.parse().map_err(invalid)).transpose()
    }
}
