//! Tests of behaviour, through the real server program, Postgres and model.
//!
//! Most tests share one server and make an organization of their own in it.
#![allow(clippy::unwrap_used)]

mod agents;
mod audit;
mod bad_input;
mod credentials;
mod decisions;
mod documents;
mod domains;
mod embedding;
mod external_database;
mod fairness;
mod isolation;
mod keys;
mod large_spaces;
mod links;
mod mcp;
mod memories;
mod models;
mod people;
mod ranking;
mod recall;
mod row_security;
mod runs;
mod sign_in;
mod sso;
mod startup;
mod support;
mod transport;
