//! Recording poses as frames.

use std::path::Path;

use kinegraph_motion::Clip;

use super::{Action, Poser, State};
use crate::recording::Recorder;
use crate::{BakeOptions, Baked, Error, Result, Rig, bake};

impl Poser {
    /// Makes a new file, and captures the visible pose as the frame `start` of the shot.
    pub fn start_recording(&mut self, path: &Path, start: i64, fps: f64) -> Result<()> {
        self.check(Action::Record)?;
        self.recorder = Some(Recorder::create(
            path,
            &self.character.skeleton,
            start,
            fps,
            &self.pose,
        )?);
        self.state = State::Recording;
        Ok(())
    }

    /// The first frame of the recording in progress, and how many it has, the initial pose included.
    pub fn recorded(&self) -> Option<(i64, usize)> {
        self.recorder
            .as_ref()
            .map(|recorder| (recorder.recording.start, recorder.recording.frame_count()))
    }

    /// Puts the visible pose on the next frame. The end of a drag does this by itself.
    pub fn record_pose(&mut self) -> Result<()> {
        let recorder = self.recorder.as_mut().filter(|_| self.state == State::Recording);
        recorder.ok_or_else(not_recording)?.append(&self.pose)
    }

    /// Stops capturing and gives the frames. The poser is then baking until [`Poser::finish_recording`].
    pub fn end_capture(&mut self) -> Result<Clip> {
        let clip = self
            .recorder
            .as_ref()
            .ok_or_else(not_recording)?
            .recording
            .clip(&self.character)?;
        self.cancel_drag();
        self.state = State::Baking;
        Ok(clip)
    }

    /// Returns to posing, once a host has made its own keys. The file is kept.
    pub fn finish_recording(&mut self) {
        if self.recorder.take().is_some() {
            self.state = State::Posing;
        }
    }

    /// Stops, and bakes the frames to one take on the poser's rig. The file is kept even if the bake fails.
    pub fn stop_recording(&mut self) -> Result<Baked> {
        let clip = self.end_capture()?;
        let start = self.recorded().map_or(0, |(start, _)| start);
        let is_generated = Rig::generate(&self.character).is_ok_and(|generated| generated == self.bound.rig);
        let rig = Some(&self.bound.rig).filter(|_| !is_generated);
        // Each frame is a pose that somebody made, so none is dropped for being near its neighbours.
        let baked = bake(
            &clip,
            &BakeOptions {
                rig,
                start,
                tolerance: 0.0,
                ..BakeOptions::default()
            },
        );
        self.finish_recording();
        baked
    }
}

fn not_recording() -> Error {
    Error::Refused("nothing is being recorded".into())
}
