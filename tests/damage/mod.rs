//! Every reader, on damaged and oversized files.
