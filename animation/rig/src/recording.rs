//! Recording files: a line of JSON that says whose poses they are, then one line for each frame.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kinegraph_motion::{Beat, Character, Clip, Skeleton, Transform};
use serde::{Deserialize, Serialize};

use crate::fields::{self, FORMAT, format_fault};
use crate::signature::{Seven, Signature, from_seven, sound_pose, to_seven};
use crate::{Error, Result, disk};

const KIND: &str = "kinegraph recording";
const LONGEST_HEADER_BYTES: usize = 4 << 20;
const MAX_LINES: usize = 1_000_000;

#[derive(Serialize, Deserialize)]
struct Header {
    kind: String,
    format: i64,
    fps: f64,
    start: i64,
    joints: Signature,
}

/// The poses that were recorded.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The frame of the shot that the first pose belongs on.
    pub start: i64,
    /// Whether the file ends in part of a frame, which was left out. A crash during a write does that.
    pub is_cut_short: bool,
    fps: f64,
    joints: Signature,
    poses: Vec<Vec<Transform>>,
}

impl Recording {
    /// Reads a recording, finished or not.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = fields::decode(bytes);
        // After a power cut, some file systems pad a file with zeros.
        let text = text.trim_end_matches('\0');
        if text.lines().nth(MAX_LINES).is_some() {
            return Err(Error::Invalid(format!(
                "it is over the limit of {MAX_LINES} lines; split it into several"
            )));
        }
        let mut lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .peekable();
        let header = read_header(lines.next().map_or("", |line| line.1)).map_err(Error::Invalid)?;
        let mut poses = Vec::new();
        let mut is_cut_short = false;
        while let Some((number, line)) = lines.next() {
            match serde_json::from_str::<Vec<Seven>>(line) {
                Ok(pose) => poses.push(pose.into_iter().map(from_seven).collect()),
                Err(error) if error.is_eof() && lines.peek().is_none() => is_cut_short = true,
                Err(error) => {
                    let place = format!("line {number}, column {}", error.column());
                    return Err(Error::Invalid(format!(
                        "{place}: this is not a pose; mend or remove the line"
                    )));
                }
            }
        }
        if poses.is_empty() {
            return Err(Error::Invalid("the recording has no frames".into()));
        }
        Ok(Self {
            start: header.start,
            is_cut_short,
            fps: header.fps,
            joints: header.joints,
            poses,
        })
    }

    /// The number of poses.
    pub fn frame_count(&self) -> usize {
        self.poses.len()
    }

    /// The poses as a clip from time zero, on the character that was recorded.
    pub fn clip(&self, character: &Arc<Character>) -> Result<Clip> {
        let skeleton = &character.skeleton;
        if let Some(difference) = self.joints.difference(skeleton) {
            return Err(Error::Invalid(format!(
                "it was recorded on another character: {difference}. Play it on its own character, then Retarget"
            )));
        }
        let rest = skeleton.rest_world();
        let mut locals = Vec::new();
        for (frame, pose) in self.poses.iter().enumerate() {
            let mut pose = sound_pose(skeleton, pose).map_err(|why| Error::Invalid(format!("frame {frame}: {why}")))?;
            follow_leaders(character, &rest, &mut pose);
            locals.extend(pose);
        }
        let beats = vec![Beat::new("recording", 0..self.frame_count())];
        Ok(Clip {
            beats,
            ..Clip::new(character.clone(), self.fps, locals)
        })
    }
}

fn read_header(line: &str) -> Result<Header, String> {
    if line.len() > LONGEST_HEADER_BYTES {
        return Err(format!(
            "line 1 is over the limit of {} MiB",
            LONGEST_HEADER_BYTES >> 20
        ));
    }
    let value = serde_json::from_str(line)
        .ok()
        .filter(|value: &serde_json::Value| value["kind"] == KIND);
    let value = value.ok_or(format!(
        "this is not a recording, whose first line has `\"kind\":\"{KIND}\"`"
    ))?;
    format_fault(value["format"].as_i64(), "recording", FORMAT).map_or(Ok(()), Err)?;
    let header: Header = serde_json::from_value(value).map_err(|error| format!("line 1: {error}"))?;
    check_rate(header.fps).map(|()| header)
}

fn check_rate(fps: f64) -> Result<(), String> {
    let fault = || format!("a recording's `fps` must be from 0.001 to 1000, not {fps}");
    (0.001..=1000.0).contains(&fps).then_some(()).ok_or_else(fault)
}

/// Posing leaves a game rig's IK bones alone, but in a clip they belong on the hands and feet that they follow.
fn follow_leaders(character: &Character, rest: &[Transform], pose_local: &mut [Transform]) {
    let skeleton = &character.skeleton;
    let Some(humanoid) = &character.humanoid else {
        return;
    };
    let mut followers = humanoid.ik.clone();
    followers.sort_by_key(|follower| follower.joint);
    for follower in followers {
        let joint = follower.joint;
        let leader = follower.leader;
        let world = skeleton.joint_world(pose_local, leader) * (rest[leader].inverse() * rest[joint]);
        let parent = skeleton.joints[joint]
            .parent
            .map_or(Transform::IDENTITY, |it| skeleton.joint_world(pose_local, it));
        let local = parent.inverse() * world;
        pose_local[joint] = Transform::new(local.translation, local.rotation.normalize());
    }
}

/// A recording that is being written.
pub(crate) struct Recorder {
    pub recording: Recording,
    path: PathBuf,
    file: File,
}

impl Recorder {
    /// Never replaces a file. The file appears with its first pose in it.
    pub fn create(path: &Path, skeleton: &Skeleton, start: i64, fps: f64, first: &[Transform]) -> Result<Self> {
        check_rate(fps).map_err(Error::Invalid)?;
        let failed = |error: io::Error| Error::cannot("record to", path, error);
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
        let joints = Signature::of(skeleton);
        let header = Header {
            kind: KIND.into(),
            format: FORMAT,
            fps,
            start,
            joints: joints.clone(),
        };
        let opening = line(&header)
            .and_then(|header| Ok(header + &pose_line(first)?))
            .map_err(failed)?;
        let file = disk::create(path, &opening).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Error::Refused(format!(
                "{} exists, and a recording never replaces a file; choose another",
                path.display()
            )),
            _ => failed(error),
        })?;
        let recording = Recording {
            start,
            is_cut_short: false,
            fps,
            joints,
            poses: vec![first.to_vec()],
        };
        Ok(Self {
            recording,
            path: path.into(),
            file,
        })
    }

    /// The frame is on the disk when this returns.
    pub fn append(&mut self, pose_local: &[Transform]) -> Result<()> {
        let file = &mut self.file;
        let mut write = || {
            let end = file.stream_position()?;
            let line = pose_line(pose_local)?;
            file.write_all(line.as_bytes())
                .and_then(|()| file.sync_data())
                .or_else(|error| {
                    // Half a line on a full disk would spoil the frames that come after it.
                    file.set_len(end)?;
                    file.seek(io::SeekFrom::Start(end)).and(Err(error))
                })
        };
        write().map_err(|error| Error::cannot("record to", &self.path, error))?;
        self.recording.poses.push(pose_local.to_vec());
        Ok(())
    }
}

fn pose_line(pose_local: &[Transform]) -> io::Result<String> {
    line(&pose_local.iter().copied().map(to_seven).collect::<Vec<_>>())
}

fn line(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
