//! Completions and the schema.
