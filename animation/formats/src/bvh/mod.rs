//! Biovision Hierarchy: a text skeleton followed by one row of channel values a frame.

mod cursor;
mod hierarchy;
mod plain;
mod positions;
mod rows;
mod write;

use kinegraph_motion::{Joint, Skeleton};
pub(crate) use write::write;

use crate::error::Result;
use crate::raw::{Motion, Raw, Space};
use crate::read::{Request, plain_text};
use crate::{Finding, Positions, Report, Take, stamp};

/// In a metre. BVH cannot state a unit, and ours is the centimetre.
const CENTIMETERS: f64 = 100.0;

/// Always reads the motion, since units, up axis and rest pose may be found only there.
pub(crate) fn read(request: Request, report: &mut Report) -> Result<Raw> {
    report.format = "BVH".into();
    let text = plain_text(request.bytes);
    let mut cursor = cursor::Cursor::new(&text);
    let hierarchy = hierarchy::parse(&mut cursor)?;
    let rows = rows::parse(&mut cursor, &hierarchy, &request, report)?;
    // BVH names no maker, so only the stamp tells.
    let is_own_export = stamp::is_own_output(request.bytes);
    let own_positions = is_own_export.then_some(Positions::Replace);
    let motion = rows.map(|(fps, mut locals)| {
        positions::resolve(
            &hierarchy,
            &mut locals,
            request.options.positions.or(own_positions),
            report,
        );
        let seconds = (locals.len() / hierarchy.channels.len() - 1) as f64 / fps;
        report.takes.push(Take {
            name: "motion".into(),
            seconds,
        });
        Motion {
            fps,
            locals,
            contacts: None,
            labels: None,
        }
    });
    report.choose_take(request.options.take)?;
    Ok(Raw {
        skeleton: hierarchy.skeleton,
        rest_pose: Finding::new("zero pose", "every channel at zero"),
        space: is_own_export.then_some(Space {
            meters_per_unit: 1.0 / CENTIMETERS,
            ..Space::OURS
        }),
        is_own_export,
        is_capture: !is_own_export,
        motion,
        ..Raw::default()
    })
}

/// What the joint that stands for an End Site is called.
fn end_site_name(skeleton: &Skeleton, parent: usize) -> String {
    let Joint { name, .. } = &skeleton.joints[parent];
    format!("{name}_End")
}
