//! Kills, full disks, shared caches and graphs that mean harm.
