//! The `[viewer]` section: which row a token leads to.

use anyhow::Result;

use super::{reading::Reader, rule::Rule, syntax::Node};
use crate::{
    file::{self, Name},
    model::{finding, hiding::Shown},
    structure::{Column, Table},
    types::Scalar,
};

pub struct SignIn {
    pub table: &'static Table,
    pub shown: Shown,
    /// Its `where`.
    pub filter: Rule,
    /// The place of a JWT's claim, and the column that has its value.
    pub claim: Option<(usize, &'static Column)>,
    pub tokens: Option<Tokens>,
}

/// The application's own table of tokens.
pub struct Tokens {
    pub table: &'static Table,
    pub shown: Shown,
    pub column: &'static Column,
    pub is_hashed: bool,
    pub user: &'static Column,
    /// The column of the viewer's table that `user` refers to.
    pub user_key: &'static Column,
    pub expires: Option<&'static Column>,
}

impl Reader<'_> {
    pub fn sign_in(&mut self, viewer: &file::Viewer, filter: Option<Node>) -> Result<SignIn> {
        let (file, label) = (self.file, &viewer.table);
        let table = finding::table(file, self.structure, label)?;
        if table.key().is_empty() {
            return Err(file.mistake(
                label,
                format!("`{label}` has no key, so a row of it cannot be the viewer"),
            ));
        }
        table.key().into_iter().for_each(|column| self.uses.find_by(table, column));
        let claim = |it: &file::ViewerClaim| {
            let column = self.identifying(table, &it.column)?;
            anyhow::Ok((self.uses.claim(&it.name), column))
        };
        let claim = viewer.claim.as_ref().map(claim).transpose()?;
        let tokens = viewer.token.as_ref().map(|it| self.tokens(table, it)).transpose()?;
        if claim.is_none() && tokens.is_none() {
            return Err(file.mistake(
                label,
                "[viewer] needs `claim` for JWTs, or `token` for a table of tokens",
            ));
        }
        let filter = filter.map_or(Ok(Rule::PUBLIC), |it| self.row(table, &it))?;
        Ok(SignIn { table, shown: self.shown(label, table)?, filter, claim, tokens })
    }

    /// The token's column is never an anchor, whose values go into the change log and into Redis.
    fn tokens(&mut self, viewers: &'static Table, token: &file::Token) -> Result<Tokens> {
        let (file, table) = (self.file, finding::table(self.file, self.structure, &token.table)?);
        let [column, user] = [&token.column, &token.user]
            .map(|it| finding::comparable(file, table, it).and_then(|_| self.present(table, it)));
        let (column, user) = (column?, user?);
        let reference = table
            .foreign_keys
            .iter()
            .find(|it| it.target == viewers.label && it.columns == [user.name.as_str()]);
        let user_key = match (
            reference.and_then(|it| viewers.column(it.target_columns.first()?)),
            &viewers.key()[..],
        ) {
            (Some(key), _) | (None, &[key]) => key,
            _ => {
                return Err(file.mistake(
                    &token.user,
                    format!("`{}` has no key of one column for this to refer to", viewers.label),
                ));
            }
        };
        self.uses.find_by(table, user);
        self.uses.find_by(viewers, user_key);
        let expires = |name: &Name| match self.present(table, name)? {
            it if matches!(
                it.ty.scalar,
                Scalar::DateTime
                    | Scalar::LocalDateTime
                    | Scalar::Date
                    | Scalar::Int
                    | Scalar::BigInt
            ) =>
            {
                Ok(it)
            }
            _ => Err(file.mistake(
                name,
                format!("`{name}` must be a time, or a number of seconds since 1970"),
            )),
        };
        let expires = token.expires.as_ref().map(expires).transpose()?;
        let shown = self.shown(&token.table, table)?;
        Ok(Tokens {
            table,
            shown,
            column,
            is_hashed: token.hash.is_some(),
            user,
            user_key,
            expires,
        })
    }

    fn identifying(&mut self, table: &'static Table, name: &Name) -> Result<&'static Column> {
        let column = self.present(table, name)?;
        if !table.unique_keys().any(|key| key == [column]) {
            return Err(self.file.mistake(
                name,
                format!("`{}` has no primary or unique key of [`{name}`]", table.label),
            ));
        }
        self.uses.find_by(table, column);
        Ok(column)
    }
}
