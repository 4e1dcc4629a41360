//! The playhead.

use std::ops::Range;

pub(super) struct Playback {
    pub seconds: f64,
    pub is_playing: bool,
    pub loops: bool,
}

impl Playback {
    /// Moves on by `elapsed` seconds if it plays, and keeps within `span`.
    pub fn advance(&mut self, elapsed: f64, span: &Range<f64>) {
        if !self.is_playing {
            return self.seconds = self.seconds.min(span.end).max(span.start);
        }
        self.seconds = self.seconds.max(span.start) + elapsed;
        if self.seconds > span.end {
            self.is_playing = self.loops && span.end > span.start;
            self.seconds = match self.is_playing {
                true => span.start + (self.seconds - span.start) % (span.end - span.start),
                false => span.end,
            };
        }
    }

    /// At the end, it plays from the start.
    pub fn toggle(&mut self, end: f64) {
        self.is_playing = !self.is_playing;
        if self.is_playing && self.seconds >= end {
            self.seconds = 0.0;
        }
    }

    pub fn pause_at(&mut self, seconds: f64) {
        self.is_playing = false;
        self.seconds = seconds.max(0.0);
    }

    pub fn step(&mut self, frames: f64, fps: f64) {
        self.pause_at(((self.seconds * fps).round() + frames) / fps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_loops_within_its_span_or_stops_at_the_end() {
        for (loops, wanted) in [(true, 1.25), (false, 2.0)] {
            let mut playback = Playback {
                seconds: 1.75,
                is_playing: true,
                loops,
            };
            playback.advance(0.5, &(1.0..2.0));
            assert_eq!((playback.seconds, playback.is_playing), (wanted, loops));
        }
    }
}
