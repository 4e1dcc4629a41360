//! The props that a clip is solved among.

use super::{Part, Prop};
use crate::solid::Solid;

/// The props as one solid for each carrier.
pub(super) struct Scenery(pub Vec<(Solid, Option<Part>)>);

impl Scenery {
    pub fn new(props: &[&Prop]) -> Self {
        let carried_by = |carrier: Option<Part>| {
            let meshes = props
                .iter()
                .filter(|prop| prop.attach == carrier)
                .flat_map(|prop| &prop.appearance.meshes);
            Some((Solid::new(meshes)?, carrier))
        };
        Self(
            [None]
                .into_iter()
                .chain(Part::ALL.map(Some))
                .filter_map(carried_by)
                .collect(),
        )
    }

    /// What no one carries.
    pub fn standing(&self) -> Option<&Solid> {
        self.0.iter().find(|solid| solid.1.is_none()).map(|solid| &solid.0)
    }
}
