//! Joining clips end to end, around those that must stay where they are.

mod bend;
mod hold;
mod seam;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use hold::{hold, name_at};
pub use hold::{keeping_approved, replant_between_approved};
use seam::{continues, following, meets};

use crate::body::Carriers;
use crate::edit::{cut, moved};
use crate::heading::ground_frame;
use crate::{Approved, Beat, Clip, NotHumanoid, Transform, contact, resample, retarget};

/// Why clips could not be joined.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StitchError {
    /// There were none.
    #[error("there are no clips to join")]
    Empty,
    /// Two rigs differ, and one of them is no humanoid.
    #[error("clip {number} is on another rig than the first, so it must be retargeted, but {source}")]
    Rigs {
        /// Counted from 1.
        number: usize,
        /// Which rig is at fault.
        source: NotHumanoid,
    },
}

/// One clip to join.
pub struct Piece<'a> {
    /// Of any rig and rate.
    pub clip: &'a Clip,
    /// Whether a model made it. Such clips may fill a gap in a take.
    pub is_generated: bool,
    /// Where it must stay, if it is locked.
    pub anchor: Option<Anchor>,
}

impl<'a> From<&'a Clip> for Piece<'a> {
    fn from(clip: &'a Clip) -> Self {
        Self {
            clip,
            is_generated: false,
            anchor: None,
        }
    }
}

/// Where a locked beat belongs.
pub enum Anchor {
    /// It has exactly these frames of the shot in which it was approved.
    Frames(Arc<Clip>, Range<usize>),
    /// It has been edited since, and starts on this ground frame.
    Start(Transform),
    /// It was generated in place, after the clip before it.
    AsGenerated,
}

/// What [`stitch_pieces`] made.
pub struct Stitched {
    /// The whole shot.
    pub clip: Clip,
    /// The frames of each piece in it.
    pub frames: Vec<Range<usize>>,
    /// The seams that could not be hidden.
    pub warnings: Vec<String>,
}

/// The clips one after another, on the first one's character and at its frame rate.
///
/// Each clip's first frame follows the previous clip's last, so frame counts add. A clip is moved and turned to start
/// where the previous one ends, and the difference in pose and velocity fades out over its first `blend_seconds`.
/// Earlier clips never change. A clip with no markers becomes one beat. A clip with a guide that names a place in the
/// shot is never moved: the gap fades out with the rest.
pub fn stitch(clips: &[&Clip], blend_seconds: f32) -> Result<Clip, StitchError> {
    let pieces: Vec<Piece> = clips.iter().map(|&clip| clip.into()).collect();
    Ok(stitch_pieces(&pieces, blend_seconds)?.clip)
}

/// As [`stitch`], but a locked beat stays where it is, and so does a take that goes on after generated beats have filled
/// a gap in it. The clips before are bent to meet them.
pub fn stitch_pieces(pieces: &[Piece], blend_seconds: f32) -> Result<Stitched, StitchError> {
    let first = pieces.first().ok_or(StitchError::Empty)?.clip;
    let most_frames = |piece: &Piece| (piece.clip.frame_count() as f64 * first.fps / piece.clip.fps) as usize + 2;
    let locals = Vec::with_capacity(pieces.iter().map(most_frames).sum::<usize>() * first.joint_count());
    let mut stitcher = Stitcher {
        pieces,
        blend_seconds,
        carriers: Carriers::new(&first.character),
        joined: Clip {
            contacts: Some(Vec::new()),
            ..Clip::new(first.character.clone(), first.fps, locals)
        },
        placed: Vec::new(),
        free_from: 0,
        warnings: Vec::new(),
    };
    for (number, piece) in (1..).zip(pieces) {
        let clip = conformed(piece.clip, first).map_err(|source| StitchError::Rigs { number, source })?;
        stitcher.add(&clip, piece);
    }
    let mut clip = stitcher.joined;
    let mut approved = std::mem::take(&mut clip.approved);
    approved.retain(|it| it.shot.locals != clip.locals || it.shot.guides != clip.guides);
    clip.approved = approved;
    Ok(Stitched {
        clip,
        frames: stitcher.placed.into_iter().map(|placed| placed.frames).collect(),
        warnings: stitcher.warnings,
    })
}

/// The clip on the character and at the frame rate of `first`.
fn conformed<'a>(clip: &'a Clip, first: &Clip) -> Result<Cow<'a, Clip>, NotHumanoid> {
    if clip.fps == first.fps && Arc::ptr_eq(&clip.character, &first.character) {
        return Ok(Cow::Borrowed(clip));
    }
    let is_same_rig = clip.character.skeleton == first.character.skeleton;
    let resampled = resample(clip, first.fps);
    match is_same_rig {
        true => Ok(Cow::Owned(Clip {
            character: first.character.clone(),
            ..resampled
        })),
        false => retarget(&resampled, &first.character).map(Cow::Owned),
    }
}

/// What became of one piece.
struct Placed {
    frames: Range<usize>,
    /// How it was moved.
    by: Transform,
}

/// Frames that a piece must have in the shot.
struct Fixed {
    clip: Clip,
    by: Transform,
    /// The first frame that may be bent to meet them.
    free_from: usize,
}

struct Stitcher<'a> {
    pieces: &'a [Piece<'a>],
    blend_seconds: f32,
    carriers: Carriers<'a>,
    joined: Clip,
    placed: Vec<Placed>,
    /// One past the last frame that must stay as it is.
    free_from: usize,
    warnings: Vec<String>,
}

impl Stitcher<'_> {
    fn add(&mut self, clip: &Clip, piece: &Piece) {
        let start = self.joined.frame_count();
        let frames = start..start + clip.frame_count();
        let mut fixed = self.fixed(clip, piece);
        let joins_as_it_is =
            |fixed: &Fixed| start == 0 || self.ends_as_approved(piece) || continues(&self.joined, &fixed.clip);
        let needs_bending = fixed.as_ref().is_some_and(|fixed| !joins_as_it_is(fixed));
        if needs_bending && fixed.take_if(|fixed| fixed.free_from == start).is_some() {
            self.warnings.push(format!(
                "{} is locked, but had to move to follow the locked beat before it. Put a beat between them, or \
                 unlock one",
                name_at(clip, 0)
            ));
        }
        let by = match fixed {
            None => self.follow(clip),
            Some(fixed) => {
                self.fix(clip, &fixed, needs_bending);
                if let Some(Anchor::Frames(shot, own)) = &piece.anchor {
                    self.joined.approved.push(Approved {
                        start,
                        frames: own.clone(),
                        shot: shot.clone(),
                    });
                }
                self.free_from = frames.end;
                fixed.by
            }
        };
        self.placed.push(Placed { frames, by });
    }

    /// Appends a clip where the shot ends. Returns how it was moved.
    fn follow(&mut self, clip: &Clip) -> Transform {
        if self.joined.locals.is_empty() || continues(&self.joined, clip) {
            self.append(clip, clip);
            return Transform::IDENTITY;
        }
        let (follower, by) = following(
            &self.joined,
            clip.clone(),
            &self.carriers,
            self.blend_seconds,
            &mut self.warnings,
        );
        self.append(&follower, clip);
        by
    }

    fn fix(&mut self, clip: &Clip, fixed: &Fixed, needs_bending: bool) {
        if !needs_bending {
            return self.append(&fixed.clip, clip);
        }
        // How the clip would go straight on from the shot tells how far the shot's end must be bent.
        let unguided = Clip {
            guides: Vec::new(),
            ..fixed.clip.clone()
        };
        let (onwards, _) = following(
            &self.joined,
            unguided,
            &self.carriers,
            self.blend_seconds,
            &mut Vec::new(),
        );
        let start = self.joined.frame_count();
        self.append(&fixed.clip.with_locals(onwards.locals), clip);
        let free = fixed.free_from..self.joined.frame_count();
        let whole = 0..fixed.clip.frame_count();
        self.warnings
            .extend(hold(&mut self.joined, start, (&fixed.clip, whole), free));
    }

    fn fixed(&self, clip: &Clip, piece: &Piece) -> Option<Fixed> {
        let begins = |clip: &Clip, frame: usize| ground_frame(&clip.character, &clip.pose_world(frame));
        let mut free_from = self.free_from;
        let by = match &piece.anchor {
            Some(Anchor::Frames(shot, frames)) if frames.len() == clip.frame_count() => {
                let approved = cut(shot, frames.start..=frames.end - 1);
                let by = begins(shot, frames.end - 1) * begins(clip, frames.len() - 1).inverse();
                let clip = Clip {
                    guides: approved.guides,
                    ..clip.with_locals(approved.locals)
                };
                return Some(Fixed { clip, by, free_from });
            }
            Some(Anchor::Frames(shot, frames)) => begins(shot, frames.start) * begins(clip, 0).inverse(),
            Some(Anchor::Start(ground)) => *ground * begins(clip, 0).inverse(),
            Some(Anchor::AsGenerated) => {
                let previous = self.placed.len().checked_sub(1)?;
                let is_in_place = self.placed[previous].by == Transform::IDENTITY
                    && self.pieces[previous].is_generated
                    && piece.clip.character.skeleton == clip.character.skeleton;
                is_in_place.then_some(Transform::IDENTITY)?
            }
            None => {
                let earlier = &self.placed[self.resumed_take()?];
                free_from = free_from.max(earlier.frames.end);
                earlier.by
            }
        };
        let clip = moved(clip, by);
        Some(Fixed { clip, by, free_from })
    }

    /// The piece that the next one takes up again, if generated ones have filled the gap between them.
    fn resumed_take(&self) -> Option<usize> {
        let next = self.placed.len();
        let earlier = self.pieces[..next].iter().rposition(|piece| !piece.is_generated)?;
        let span = &self.pieces[earlier..=next];
        let is_filled_gap = span.len() > 2
            && !self.pieces[next].is_generated
            && self.pieces[earlier].clip.character.skeleton == self.pieces[next].clip.character.skeleton
            && span.windows(2).all(|pair| meets(pair[0].clip, pair[1].clip))
            && self.free_from < self.joined.frame_count();
        is_filled_gap.then_some(earlier)
    }

    /// Whether the shot so far ends as it did when this piece was approved after it.
    fn ends_as_approved(&self, piece: &Piece) -> bool {
        let Some(Anchor::Frames(shot, frames)) = &piece.anchor else {
            return false;
        };
        frames.start > 0 && shot.pose(frames.start - 1) == self.joined.pose(self.joined.frame_count() - 1)
    }

    /// `original` is `clip` before it was moved and blended, which shows its contacts better.
    fn append(&mut self, clip: &Clip, original: &Clip) {
        let joined = &mut self.joined;
        let start = joined.frame_count();
        let seconds = start as f64 / joined.fps;
        let labels = joined.contacts.take().zip(contact::label(original).ok());
        joined.contacts = labels.map(|(mut all, own)| {
            all.extend(own);
            all
        });
        let whole = [Beat::new(
            format!("clip {}", self.placed.len() + 1),
            0..clip.frame_count(),
        )];
        let beats = if clip.beats.is_empty() { &whole } else { &clip.beats[..] };
        let later = |beat: &Beat| Beat::new(beat.name.clone(), start + beat.start..start + beat.end);
        joined.beats.extend(beats.iter().map(later));
        joined
            .guides
            .extend(clip.guides.iter().map(|guide| guide.delayed(seconds, clip)));
        joined.style.append(seconds, &clip.style);
        joined.marks.append(seconds, &clip.marks);
        joined.locals.extend_from_slice(&clip.locals);
    }
}
