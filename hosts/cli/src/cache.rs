//! `kinegraph cache`.

use indicatif::DecimalBytes;
use kinegraph_engine::{Amount, Cache, Result};
use serde_json::{Map, json};

use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show where the cache is and what it holds
    Stats,
    /// Remove the least recently used results until the rest fit a size. Jobs may go on running
    Gc {
        /// The size to hold the cache to, such as 500MB, 10GB or 2GiB
        #[arg(long, value_name = "SIZE", default_value = "10GB", value_parser = parse_size, allow_hyphen_values = true)]
        max_size: u64,
    },
}

pub fn cache(arguments: &Arguments) -> Result<Exit> {
    let cache = Cache::of_user();
    let folder = cache
        .folder()
        .ok_or("this user has no cache folder; set KINEGRAPH_CACHE to name one")?;
    if folder.exists() && !folder.is_dir() {
        return Err(format!(
            "the cache, {}, is not a folder; set KINEGRAPH_CACHE to one",
            folder.display()
        )
        .into());
    }
    Ok(match report(&cache, &folder.display().to_string(), arguments) {
        Ok(text) => console::print(&text),
        Err(error) => console::fail(&error, Exit::Failed),
    })
}

fn report(cache: &Cache, folder: &str, arguments: &Arguments) -> Result<String> {
    let removed = match arguments.command {
        Command::Stats => None,
        Command::Gc { max_size } => Some(cache.trim(max_size)?),
    };
    let kinds = cache.holdings()?;
    let total: Amount = kinds.iter().map(|(_, amount)| amount).collect();
    if arguments.json {
        let fields = |amount: Amount| json!({ "files": amount.files, "bytes": amount.bytes });
        let kinds: Map<_, _> = kinds
            .into_iter()
            .map(|(kind, amount)| (kind.into(), fields(amount)))
            .collect();
        let mut report = json!({ "folder": folder, "files": total.files, "bytes": total.bytes, "kinds": kinds });
        if let Some(removed) = removed {
            report["removed"] = fields(removed);
        }
        return Ok(format!("{report:#}\n"));
    }
    let line = |(name, Amount { files, bytes }): (&str, Amount)| {
        let size = DecimalBytes(bytes).to_string();
        let plural = if files == 1 { "" } else { "s" };
        format!("  {name:13} {size:>10}  {files:>7} file{plural}\n")
    };
    let mut lines: Vec<_> = kinds.into_iter().filter(|(_, amount)| amount.files > 0).collect();
    lines.push(("total", total));
    lines.extend(removed.map(|removed| ("removed", removed)));
    Ok(format!("{folder}\n{}", String::from_iter(lines.into_iter().map(line))))
}

/// `GB` and `G` are powers of 1,000, and `GiB` of 1,024.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    const ADVICE: &str = "give a number and a unit, such as 500MB, 1.5GB or 2GiB";
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(
        text.find(|it: char| !it.is_ascii_digit() && it != '.')
            .unwrap_or(text.len()),
    );
    let unit = unit.trim_start();
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit
        .strip_suffix('i')
        .filter(|it| !it.is_empty())
        .map_or((unit, 1000f64), |it| (it, 1024.0));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&it| it == prefix)
        .ok_or(ADVICE)?;
    Ok((number.parse::<f64>().or(Err(ADVICE))? * base.powi(power as i32)).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        let sizes = [
            ("0", 0),
            ("12b", 12),
            ("10GB", 10_000_000_000),
            (" 1.5 mb", 1_500_000),
            ("2KiB", 2048),
            ("3k", 3000),
        ];
        sizes
            .into_iter()
            .for_each(|(text, bytes)| assert_eq!(parse_size(text), Ok(bytes), "{text}"));
        for text in ["", "GB", "-1GB", "1,5GB", "10 gigs", "1e9", "1ib", "1.2.3"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
