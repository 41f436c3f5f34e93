//! Global ids, such as `Article:42`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    ApiKey,
    Article,
    Comment,
    ModerationEntry,
    Notification,
    Report,
    User,
}
const TAG_PREFIX: &str = "Tag:";

impl NodeKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::ApiKey => "ApiKey:",
            Self::Article => "Article:",
            Self::Comment => "Comment:",
            Self::ModerationEntry => "ModerationEntry:",
            Self::Notification => "Notification:",
            Self::Report => "Report:",
            Self::User => "User:",
        }
    }

    pub fn id(self, number: i64) -> String {
        [self.prefix(), itoa::Buffer::new().format(number)].concat()
    }

    /// `None` for any text that `id` could not have made, so that an object has exactly one id.
    pub fn number(self, id: &str) -> Option<i64> {
        id.strip_prefix(self.prefix())
            .filter(|digits| digits.starts_with(|c| matches!(c, '1'..='9')))?
            .parse()
            .ok()
    }
}

pub fn of_tag(name: &str) -> String {
    format!("{TAG_PREFIX}{name}")
}

pub fn tag_name(id: &str) -> Option<&str> {
    id.strip_prefix(TAG_PREFIX)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_id_is_read_only_as_it_is_written(number in 1..=i64::MAX, text in "(Article|User):[-+ 0-9]{0,21}|\\PC*") {
            prop_assert_eq!(NodeKind::Article.number(&NodeKind::Article.id(number)), Some(number));
            prop_assert_eq!(NodeKind::User.number(&NodeKind::Article.id(number)), None);
            if let Some(number) = NodeKind::Article.number(&text) {
                prop_assert_eq!(NodeKind::Article.id(number), text);
            }
        }
    }
}
