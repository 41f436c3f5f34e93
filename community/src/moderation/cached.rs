use freshet_cache::{Catalog, List, Rows};
use freshet_entity::{report, user};

use crate::calendar::Millis;

pub struct ModerationCache {
    pub report: Rows<i64, report::Model>,
    pub open_reports: List<(), i64>,

    pub resolved_reports: List<(), i64>,
    /// The first to end come first.
    pub suspensions: List<(), (Millis, i64)>,
}

impl ModerationCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use report::Column as Report;
        use user::Column as User;
        Self {
            report: catalog.rows("report", [Report::Id]),
            open_reports: catalog
                .list("reports")
                .where_eq(Report::IsResolved, false)
                .asc(Report::Id)
                .declare(),

            resolved_reports: catalog
                .list("resolved_reports")
                .where_eq(Report::IsResolved, true)
                .desc(Report::Id)
                .declare(),
            suspensions: catalog
                .list("suspensions")
                .where_not_null(User::SuspendedUntil)
                .asc(User::SuspendedUntil)
                .asc(User::Id)
                .declare(),
        }
    }
}
