//! Tests of behaviour, through the real server program, Postgres and model.
//!
//! Most tests share one server and make an organization of their own in it.
#![allow(clippy::unwrap_used)]

mod agents;
mod audit;
mod bad_input;
mod bootstrap;
mod capture;
mod claude_mem;
mod cli;
mod connections;
mod console;
mod credentials;
mod decisions;
mod documents;
mod domains;
mod embedding;
mod erasure;
mod export;
mod external_database;
mod fairness;
mod files;
mod folders;
mod graph;
mod graph_corrections;
mod history;
mod hook_settings;
mod hooks;
mod isolation;
mod keys;
mod language_model;
mod large_spaces;
mod lifecycle;
mod links;
mod mcp;
mod memories;
mod models;
mod oauth;
mod people;
mod ranking;
mod reasoning;
mod recall;
mod reconciling;
mod review;
mod row_security;
mod runs;
mod scratchpad;
mod sign_in;
mod sources;
mod sso;
mod startup;
mod structured;
mod support;
mod tags;
mod transport;
mod workspaces;
