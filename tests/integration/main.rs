//! Tests of behaviour, through the real server program, Postgres and model.
//!
//! Most tests share one server and make an organization of their own in it.
#![allow(clippy::unwrap_used)]

mod bad_input;
mod credentials;
mod embedding;
mod external_database;
mod isolation;
mod mcp;
mod memories;
mod recall;
mod row_security;
mod startup;
mod support;
