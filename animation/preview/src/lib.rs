//! Pictures of a clip on its character: a contact sheet, a GIF or an MP4, drawn off screen by wgpu.

mod bones;
mod camera;
mod caption;
mod encode;
mod figure;
mod gpu;
mod guides;
mod marks;
mod scene;
mod shoot;
mod viewport;

use std::path::Path;

use kinegraph_motion::Clip;
use kinegraph_motion::edit::is_loop;
use kinegraph_motion::guide::Prop;

pub use crate::scene::Scene;
use crate::shoot::Shoot;
pub use crate::viewport::{Orbit, Viewport};

/// The longest GIF. The format compresses too poorly for more.
const GIF_LIMIT_SECONDS: f64 = 120.0;
/// A GIF counts time in hundredths of a second, so it cannot hold 30 fps.
const GIF_FPS: f64 = 25.0;
const MP4_LIMIT_FPS: f64 = 60.0;

/// The kind of file to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A PNG of evenly spaced poses.
    Sheet,
    /// A looping GIF.
    Gif,
    /// A video, encoded by ffmpeg.
    Mp4,
}

impl Format {
    /// The format that a file name's extension stands for, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Sheet),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            _ => None,
        }
    }
}

/// How the camera moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// It travels with the characters.
    Follow,
    /// It stands where it sees the whole shot.
    Wide,
    /// It looks down on the whole shot, with +Z towards the bottom of the picture.
    Top,
}

/// What is in the picture.
#[derive(Clone, Copy)]
pub struct Cast<'a> {
    /// The one whose guides and beats are shown, and who carries the attached props.
    pub clip: &'a Clip,
    /// One that ends early holds its last pose.
    pub others: &'a [&'a Clip],
    /// Standing or attached.
    pub props: &'a [&'a Prop],
}

impl<'a> Cast<'a> {
    fn clips(self) -> impl Iterator<Item = &'a Clip> {
        [self.clip].into_iter().chain(self.others.iter().copied())
    }
}

/// How to frame a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The height of one picture in pixels.
    pub height: u32,
    /// Where the camera stands: degrees from the character's front towards its left.
    pub azimuth_degrees: f32,
    /// The number of pictures on a contact sheet. By default it depends on the clip's length.
    pub poses: Option<usize>,
    /// How the camera moves.
    pub framing: Framing,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            height: 360,
            azimuth_degrees: -50.0,
            poses: None,
            framing: Framing::Follow,
        }
    }
}

/// A finished preview.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// What could not be shown as it should.
    pub warnings: Vec<String>,
}

/// Why there is no preview.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The machine has no usable Vulkan, Metal or Direct3D 12 driver.
    #[error(
        "no graphics adapter was found. Install your graphics card's driver, or a software one \
         (Debian and Ubuntu: `apt install mesa-vulkan-drivers`; Fedora: `dnf install mesa-vulkan-drivers`)"
    )]
    NoAdapter,
    /// The adapter refused the work.
    #[error("the graphics adapter failed: {0}")]
    Graphics(String),
    /// An MP4 was asked for, and ffmpeg is not on the PATH.
    #[error(
        "an MP4 needs ffmpeg on the PATH. Install it (`apt install ffmpeg`, `brew install ffmpeg` or \
         `winget install ffmpeg`), or write a .gif or .png instead"
    )]
    NoFfmpeg,
    /// The pictures could not be made into a file.
    #[error("encoding failed: {0}")]
    Encoding(String),
    /// The clip is too long for a GIF.
    #[error("the clip lasts {0:.0} s and a GIF may last {GIF_LIMIT_SECONDS} s. Trim it, or write an .mp4 or .png")]
    TooLong(f64),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    fn encoding(cause: impl ToString) -> Self {
        Self::Encoding(cause.to_string())
    }

    fn graphics(cause: impl ToString) -> Self {
        Self::Graphics(cause.to_string())
    }
}

/// Draws the cast for as long as its longest clip lasts.
///
/// `progress` gets the number of pictures drawn and their total, and returns whether to go on.
pub fn render(
    cast: Cast,
    format: Format,
    options: &Options,
    progress: &dyn Fn(usize, usize) -> bool,
) -> Result<Rendered, Error> {
    let longer = |a: &'_ &Clip, b: &'_ &Clip| b.last_seconds().total_cmp(&a.last_seconds());
    let clip = cast.clips().min_by(longer).unwrap_or(cast.clip);
    if format == Format::Gif && clip.last_seconds() > GIF_LIMIT_SECONDS {
        return Err(Error::TooLong(clip.last_seconds()));
    }
    let video_fps = clip.fps / (clip.fps / MP4_LIMIT_FPS).round().max(1.0);
    let (times, aspect) = match format {
        Format::Sheet => (sheet_times(clip, options.poses), 5.0 / 6.0),
        Format::Gif => (steady_times(clip, GIF_FPS), 4.0 / 3.0),
        Format::Mp4 => (steady_times(clip, video_fps), 16.0 / 9.0),
    };
    // Video codecs want even sizes.
    let size = [options.height as f32 * aspect, options.height as f32].map(|side| (side as u32).next_multiple_of(2));
    let mut shoot = Shoot::new(cast, &times, size, options)?;
    let warnings = std::mem::take(&mut shoot.warnings);
    let pictures = times.iter().enumerate().map(|(index, &seconds)| {
        let picture = shoot.picture(seconds)?;
        progress(index + 1, times.len())
            .then_some(picture)
            .ok_or(Error::Cancelled)
    });
    let bytes = match format {
        Format::Sheet => encode::sheet(pictures, size)?,
        Format::Gif => {
            let samples = times
                .iter()
                .step_by(times.len().div_ceil(4))
                .map(|&seconds| shoot.picture(seconds));
            encode::gif(&samples.collect::<Result<Vec<_>, _>>()?, pictures, size, GIF_FPS)?
        }
        Format::Mp4 => encode::mp4(pictures, size, video_fps)?,
    };
    Ok(Rendered { bytes, warnings })
}

/// Whole frames, evenly spaced from the first to the last.
fn sheet_times(clip: &Clip, poses: Option<usize>) -> Vec<f64> {
    let by_length = 6 * (clip.last_seconds() / 2.0).ceil().clamp(2.0, 5.0) as usize;
    let count = poses.unwrap_or(by_length).clamp(1, clip.frame_count());
    let frames_apart = (clip.frame_count() - 1) as f64 / (count - 1).max(1) as f64;
    (0..count)
        .map(|index| (index as f64 * frames_apart).round() / clip.fps)
        .collect()
}

/// Times about `fps` apart. A loop's last frame is left out, since the player goes on to its first.
fn steady_times(clip: &Clip, fps: f64) -> Vec<f64> {
    let last = (clip.last_seconds() * fps).round() as usize;
    if is_loop(clip) && last > 0 {
        return (0..last)
            .map(|index| index as f64 / last as f64 * clip.last_seconds())
            .collect();
    }
    (0..=last)
        .map(|index| (index as f64 / fps).min(clip.last_seconds()))
        .collect()
}
