//! Refuses JSON that would take far more memory than its text, before anything is built from it.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::{Error, Result, limits};

/// Counts the values in one text, or in several together.
pub struct Shape {
    most_values: usize,
    values: usize,
    limits_metadata: bool,
    /// The count at which the metadata that is being read can no longer fit its limit.
    metadata_ends_by: Option<usize>,
    refusal: Option<Refusal>,
    /// Where the refusal arose. It grows as the walk unwinds.
    path: String,
}

enum Refusal {
    Values,
    Entries(usize),
    Metadata,
}

impl Shape {
    pub fn of_request() -> Self {
        Self { limits_metadata: true, ..Self::of_parts(limits::JSON_VALUES) }
    }

    /// A page is cut by its bytes, so any that an export has given must pass.
    pub fn of_export() -> Self {
        Self { most_values: limits::BODY_BYTES / 2, ..Self::of_request() }
    }

    /// For what holds parts that succeed or fail alone.
    pub fn of_parts(most_values: usize) -> Self {
        Self {
            most_values,
            values: 0,
            limits_metadata: false,
            metadata_ends_by: None,
            refusal: None,
            path: String::new(),
        }
    }

    /// Broken JSON passes as far as it goes, for its reader to say what is wrong.
    pub fn check(&mut self, json: &[u8]) -> Result<()> {
        let whole = Walk { shape: self, most_entries: limits::JSON_ENTRIES, is_top: true };
        let _ = whole.deserialize(&mut serde_json::Deserializer::from_slice(json));
        let path = self.path.trim_start_matches('.');
        let field = if path.is_empty() { "body" } else { &path[..path.floor_char_boundary(400)] };
        match self.refusal.take() {
            None => Ok(()),
            Some(Refusal::Values) => Err(Error::invalid(
                "body",
                format!("must hold at most {} JSON values", self.most_values),
            )),
            Some(Refusal::Entries(most)) => {
                Err(Error::invalid(field, format!("must hold at most {most}")))
            }
            Some(Refusal::Metadata) => {
                Err(Error::TooLarge { field: field.into(), limit: limits::METADATA_BYTES })
            }
        }
    }

    fn refuse<E: de::Error>(&mut self, refusal: Refusal) -> E {
        self.refusal = Some(refusal);
        E::custom("refused")
    }

    fn note_place(&mut self, place: fmt::Arguments<'_>) {
        if self.metadata_ends_by.is_none() {
            self.path.insert_str(0, &place.to_string());
        }
    }
}

struct Walk<'a> {
    shape: &'a mut Shape,
    most_entries: usize,
    is_top: bool,
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.shape.values += 1;
        if self.shape.metadata_ends_by.is_some_and(|end| self.shape.values > end) {
            return Err(self.shape.refuse(Refusal::Metadata));
        }
        if self.shape.values > self.shape.most_values {
            return Err(self.shape.refuse(Refusal::Values));
        }
        value.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        for index in 0..=self.most_entries {
            let entry =
                Walk { shape: self.shape, most_entries: limits::JSON_ENTRIES, is_top: false };
            if list
                .next_element_seed(entry)
                .inspect_err(|_| self.shape.note_place(format_args!("[{index}]")))?
                .is_none()
            {
                return Ok(());
            }
        }
        Err(self.shape.refuse(Refusal::Entries(self.most_entries)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let shape = self.shape;
        for _ in 0..=limits::JSON_ENTRIES {
            let Some(name) = object.next_key::<String>()? else { return Ok(()) };
            let outer = shape.metadata_ends_by;
            if shape.limits_metadata && name == "metadata" {
                // No value takes less than two bytes.
                shape.metadata_ends_by = outer.or(Some(shape.values + limits::METADATA_BYTES / 2));
            }
            let most_entries = if self.is_top && name == "items" {
                limits::BATCH_ITEMS
            } else {
                limits::JSON_ENTRIES
            };
            let walked = object.next_value_seed(Walk { shape, most_entries, is_top: false });
            shape.metadata_ends_by = outer;
            walked.inspect_err(|_| shape.note_place(format_args!(".{name:.400}")))?;
        }
        Err(shape.refuse(Refusal::Entries(limits::JSON_ENTRIES)))
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
