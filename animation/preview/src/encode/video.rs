//! MP4, by piping pictures to ffmpeg.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use super::Pictures;
use crate::Error;

pub(crate) fn mp4(mut pictures: impl Pictures, [width, height]: [u32; 2], fps: f64) -> Result<Vec<u8>, Error> {
    // An MP4 is not written in order, so ffmpeg needs a file. Its messages go to one too, where they cannot block it.
    let folder = tempfile::tempdir().map_err(Error::encoding)?;
    let video = folder.path().join("preview.mp4");
    let log = folder.path().join("log");
    let mut ffmpeg = Command::new("ffmpeg")
        .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
        .args([
            "-video_size",
            &format!("{width}x{height}"),
            "-framerate",
            &fps.to_string(),
            "-i",
            "-",
        ])
        .args(["-pix_fmt", "yuv420p", "-movflags", "+faststart"])
        .arg(&video)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(File::create(&log).map_err(Error::encoding)?)
        .spawn()
        .map_err(|error| {
            if error.kind() == ErrorKind::NotFound {
                Error::NoFfmpeg
            } else {
                Error::encoding(error)
            }
        })?;
    let mut input = ffmpeg.stdin.take().expect("the input was piped");
    let fed = pictures.try_for_each(|picture| input.write_all(&picture?).map_err(Error::encoding));
    drop(input);
    let status = ffmpeg.wait().map_err(Error::encoding)?;
    match fed {
        Ok(()) | Err(Error::Encoding(_)) if !status.success() => {
            let said = fs::read(&log).unwrap_or_default();
            Err(Error::Encoding(format!(
                "ffmpeg ended with {status}: {}",
                String::from_utf8_lossy(&said).trim()
            )))
        }
        _ => fed.and_then(|()| fs::read(&video).map_err(Error::encoding)),
    }
}
