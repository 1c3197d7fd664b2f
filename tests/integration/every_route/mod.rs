//! Rules that hold on every operation and tool, tried on each from one table.

mod isolation;
mod rules;
mod scene;
mod table;
