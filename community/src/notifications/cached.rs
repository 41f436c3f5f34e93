use freshet_cache::{Catalog, List, ListBuilder, Rows};
use freshet_entity::notification::{Column, Model};

pub struct NotificationCache {
    pub row: Rows<i64, Model>,
    pub all: List<i64, i64>,
    pub unread: List<i64, i64>,
}

impl NotificationCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let shown = |list: ListBuilder<'_>| {
            list.partition_by(Column::UserId)
                .where_eq(Column::IsArticleHidden, false)
                .where_eq(Column::IsCommentHidden, false)
                .desc(Column::Id)
                .declare()
        };
        Self {
            row: catalog.rows("notification", [Column::Id]),
            all: shown(catalog.list("notifications")),
            unread: shown(catalog.list("unread_notifications").where_eq(Column::IsRead, false)),
        }
    }
}
