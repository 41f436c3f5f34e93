//! Loads ahead from a selection, so that a page of articles takes few round trips.

use async_graphql::{
    Context,
    parser::types::{Selection, SelectionSet},
};
use freshet_cache::{Key, Rows};

use crate::graphql::scope::Scope;

/// The other rows that a selection will ask for, so that they can share the articles' round trip.
#[derive(Clone, Copy, Default)]
pub struct Ahead {
    counts: bool,
    body: bool,
    html: bool,
    views: bool,
    likes: bool,
}

impl Ahead {
    pub fn of(ctx: &Context<'_>) -> Self {
        let mut ahead = Self::default();
        ahead.look(&ctx.item.node.selection_set.node);
        ahead
    }

    fn look(&mut self, selections: &SelectionSet) {
        for selection in &selections.items {
            let Selection::Field(field) = &selection.node else { continue };
            match field.node.name.node.as_str() {
                "edges" | "node" | "nodes" | "article" => self.look(&field.node.selection_set.node),
                "likeCount" | "commentCount" | "repostCount" | "heat" => self.counts = true,
                "body" => self.body = true,
                "bodyHtml" => self.html = true,
                "viewCount" => self.views = true,
                "viewerHasLiked" => self.likes = true,
                _ => {}
            }
        }
    }

    /// A failure here is left for the field that needs the row to report.
    pub(super) async fn load(self, scope: &Scope, ids: &[i64]) {
        async fn load_if<K: Key, V: Send + Sync + 'static>(
            wanted: bool,
            scope: &Scope,
            rows: Rows<K, V>,
            keys: &[K],
        ) {
            if wanted {
                let _ = scope.loader.load_many(rows, keys).await;
            }
        }
        let rows = scope.rows();
        // With a memo, flags come from the viewer's own lists, and the response may serve everyone.
        let viewer =
            (self.likes && !scope.loader.can_memoise()).then(|| scope.viewer_id()).flatten();
        let likes: Vec<_> =
            viewer.iter().flat_map(|viewer| ids.iter().map(|id| (*viewer, *id))).collect();
        tokio::join!(
            load_if(self.counts, scope, rows.article_counts, ids),
            load_if(self.body, scope, rows.article_body, ids),
            load_if(self.html, scope, rows.article_html, ids),
            load_if(self.views, scope, rows.article_views, ids),
            load_if(viewer.is_some(), scope, rows.like, &likes),
        );
    }
}
