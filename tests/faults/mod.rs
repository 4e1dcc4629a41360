//! Kills, full disks, damaged caches, processes that share files, and strangers' graphs and models.

#![cfg(target_os = "linux")]

mod caches;
mod confinement;
mod crowds;
mod editor;
mod full_disks;
mod jobs;
mod kills;
mod models;
mod names;
