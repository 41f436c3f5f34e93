//! Reads one rule. Any name that the database lacks is a mistake, since a rule cannot do without one.

use anyhow::Result;
use serde_json::Value;

use super::{
    relations::{End, Route, routes_from},
    rule::{ClaimTest, ColumnTest, Operand, Rule, Step},
    syntax::{Node, Written},
    uses::Uses,
};
use crate::{
    file::{Access, Entry, File, Name},
    model::{finding, hiding::Shown},
    structure::{Column, Structure, Table},
    types::Operator,
};

const LOGIC: [&str; 6] = ["_and", "_or", "_not", "_readable", "_viewer", "_claims"];

pub struct Reader<'a> {
    pub file: &'a File,
    pub structure: &'static Structure,
    pub served: &'a [&'static Table],
    /// `None` without a `[viewer]`, and while that is being read.
    pub viewers: Option<&'static Table>,
    pub uses: Uses,
}

impl Reader<'_> {
    /// `owner` and `signed-in` are short forms.
    pub fn access(
        &mut self,
        table: &'static Table,
        label: &Name,
        entry: &Entry,
        read: Option<Node>,
    ) -> Result<Rule> {
        let file = self.file;
        match (entry.access, &entry.owner, read) {
            (Access::Rule, None, Some(read)) => self.whole(table, &read),
            (Access::Owner, Some(owner), None) => {
                let (column, claim) = (
                    finding::comparable(file, table, &owner.column)?,
                    self.uses.claim(&owner.claim),
                );
                Ok(self.column_test(table, column, Operator::EQUAL, Operand::Claim(claim)))
            }
            (Access::SignedIn, None, None) => {
                self.uses.needs_token = true;
                Ok(Rule::SignedIn)
            }
            (Access::Public | Access::None, None, None) => Ok(Rule::PUBLIC),
            (Access::Rule, None, None) => Err(file.mistake(
                label,
                format!("`{label}` needs a rule, such as read.user_id._eq = \"$viewer.id\""),
            )),
            (Access::Owner, None, None) => Err(file.mistake(
                label,
                format!("`{label}` needs owner = {{ column = \"…\", claim = \"sub\" }}"),
            )),
            (Access::Rule, Some(owner), _) | (_, Some(owner), None) => {
                Err(file
                    .mistake(&owner.column, "`owner` protects nothing without access = \"owner\""))
            }
            (_, _, Some(read)) => {
                Err(read.mistake("`read` protects nothing without access = \"rule\""))
            }
        }
    }

    pub fn whole(&mut self, table: &'static Table, node: &Node) -> Result<Rule> {
        let rule = self.row(table, node)?;
        if rule.is_public() {
            return Err(
                node.mistake(format!("`{}` has no test, so anyone would pass it", node.name))
            );
        }
        table.key().into_iter().for_each(|column| self.uses.join_by(table, column));
        Ok(rule)
    }

    pub fn row(&mut self, table: &'static Table, node: &Node) -> Result<Rule> {
        let parts = node.entries()?.into_iter().map(|it| self.member(table, &it));
        Ok(Rule::all(parts.collect::<Result<Vec<_>>>()?))
    }

    fn member(&mut self, table: &'static Table, node: &Node) -> Result<Rule> {
        let (name, routes) = (node.key(), routes_from(self.file, table));
        let route = routes.iter().find(|(it, _)| *it == name).map(|(_, route)| *route);
        // A column and its relation may have one name.
        let has_operator = || {
            node.entries().is_ok_and(|all| all.iter().any(|it| Operator::named(it.key()).is_some()))
        };
        match (name, table.column(name).filter(|it| !it.is_lost), route) {
            ("_and" | "_or", ..) => {
                let items = node.items().ok_or_else(|| {
                    node.mistake(format!(
                        "`{name}` takes a list, as in {name} = [{{ … }}, {{ … }}]"
                    ))
                })?;
                let parts =
                    items.iter().map(|it| self.row(table, it)).collect::<Result<Vec<_>>>()?;
                Ok(if name == "_or" { Rule::Any(parts) } else { Rule::all(parts) })
            }
            ("_not", ..) => Ok(Rule::Not(Box::new(self.row(table, node)?))),
            ("_readable", ..) => self.readable(table, node),
            ("_viewer", ..) => {
                let viewers = self.viewers(node)?;
                Ok(Rule::Viewer(Box::new(self.row(viewers, node)?)))
            }
            ("_claims", ..) => self.claims(node, ""),
            (_, Some(column), route) if route.is_none() || has_operator() => {
                self.each_of(node, |reader, it| reader.comparison(table, column, it))
            }
            (_, _, Some(route)) => self.related(node, route),
            _ => {
                let columns =
                    table.columns.iter().filter(|it| !it.is_lost).map(|it| it.name.as_str());
                let known = columns.chain(routes.iter().map(|(name, _)| *name)).chain(LOGIC);
                Err(self.file.unknown(
                    &node.name,
                    &format!("`{}` has no column or relation", table.label),
                    known,
                ))
            }
        }
    }

    /// One with no test would pass every row unseen.
    fn each_of(
        &mut self,
        node: &Node,
        read: impl Fn(&mut Self, &Node) -> Result<Rule>,
    ) -> Result<Rule> {
        let parts = node.entries()?.iter().map(|it| read(self, it)).collect::<Result<Vec<_>>>()?;
        if parts.is_empty() {
            return Err(node.mistake(format!("`{}` has no test", node.name)));
        }
        Ok(Rule::all(parts))
    }

    fn readable(&self, table: &'static Table, node: &Node) -> Result<Rule> {
        if self.file.viewer.is_some() && self.viewers.is_none() {
            return Err(node.mistake("`_readable` needs the viewer, whom this is to find"));
        }
        let place = self.served.iter().position(|it| std::ptr::eq(*it, table));
        let closed = || {
            node.mistake(format!(
                "nobody may read `{}`; give it an `access`, or test its columns here",
                table.label
            ))
        };
        Ok(negated_unless(node.flag()?, Rule::Readable(place.ok_or_else(closed)?)))
    }

    fn related(&mut self, node: &Node, route: Route) -> Result<Rule> {
        let (file, structure, name) = (self.file, self.structure, node.key());
        let (back, onward) = match route {
            Route::One(reference) => {
                let [holder, target] = reference.ends(file, structure)?;
                let rule = self.row(target.table, node)?;
                return self.step(node, name, [holder, target], true, rule);
            }
            Route::Many(back) => (back, None),
            Route::Through(back, onward) => (back, Some(onward)),
        };
        self.each_of(node, |reader, quantifier| {
            if !["_some", "_none"].contains(&quantifier.key()) {
                return Err(file.unknown(
                    &quantifier.name,
                    &format!("`{name}` has many rows, and no test"),
                    ["_some", "_none"],
                ));
            }
            let [holder, target] = back.ends(file, structure)?;
            let rule = match onward.map(|it| it.ends(file, structure)).transpose()? {
                Some([junction, far]) => {
                    let (label, rule) = (&far.table.label, reader.row(far.table, quantifier)?);
                    reader.step(node, label, [junction, far], true, rule)?
                }
                None => reader.row(holder.table, quantifier)?,
            };
            let step = reader.step(node, name, [target, holder], false, rule)?;
            Ok(negated_unless(quantifier.key() == "_some", step))
        })
    }

    fn step(
        &mut self,
        node: &Node,
        name: &str,
        [near, far]: [End; 2],
        is_to_one: bool,
        rule: Rule,
    ) -> Result<Rule> {
        for End { table, columns } in [&near, &far] {
            if let Some(lost) = columns.iter().find(|it| it.is_lost) {
                return Err(node.mistake(format!(
                    "`{name}` goes by `{}.{}`, which is gone",
                    table.label, lost.name
                )));
            }
            columns.iter().for_each(|column| self.uses.join_by(table, column));
        }
        let pair = |(own, other): (&&'static Column, &&'static Column)| {
            (near.table.declared_column(own), far.table.declared_column(other))
        };
        let (on, shown) = (
            near.columns.iter().zip(&far.columns).map(pair).collect(),
            self.shown(&node.name, far.table)?,
        );
        let name = name.to_owned();
        Ok(Rule::Related(Box::new(Step {
            name,
            is_to_one,
            table: far.table,
            near: near.columns,
            far: far.columns,
            on,
            shown,
            rule,
        })))
    }

    fn comparison(
        &mut self,
        table: &'static Table,
        column: &'static Column,
        node: &Node,
    ) -> Result<Rule> {
        let (operator, name) = (self.operator(node, |_| true)?, &column.name);
        let (ty, refuse) = (&column.ty, |what: &str| {
            node.mistake(format!("`{}` of `{name}` must be {what}", node.name))
        });
        let constant = |value: Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let part = operator.operand(ty, &text).map_err(refuse)?;
            anyhow::Ok((
                part.ok_or_else(|| refuse("a value that the column can hold"))?,
                value.to_string(),
            ))
        };
        let operand = match (operator, node.items()) {
            (Operator::IsNull, _) => {
                let is_null = self.column_test(
                    table,
                    column,
                    operator,
                    Operand::Constants(Vec::new(), String::new()),
                );
                return Ok(negated_unless(node.flag()?, is_null));
            }
            _ if !ty.is_ordered || matches!(operator, Operator::Search(_)) && !ty.is_text() => {
                return Err(
                    node.mistake(format!("`{name}` has a type that `{}` cannot test", node.name))
                );
            }
            (_, Some(items)) if operator.takes_list() => {
                let constants = items.iter().map(|it| constant(self.constant(it)?));
                let (parts, texts): (_, Vec<_>) = constants.collect::<Result<_>>()?;
                Operand::Constants(parts, format!("[{}]", texts.join(", ")))
            }
            _ => match node.written()? {
                Written::Claim(path) => Operand::Claim(self.uses.claim(&path)),
                _ if operator.takes_list() => return Err(refuse("a list, or a claim that is one")),
                Written::ViewerColumn(name) => {
                    Operand::ViewerColumn(self.viewer_column(node, &name)?)
                }
                Written::Constant(value) => {
                    constant(value).map(|(part, text)| Operand::Constants(vec![part], text))?
                }
            },
        };
        Ok(self.column_test(table, column, operator, operand))
    }

    fn column_test(
        &mut self,
        table: &'static Table,
        column: &'static Column,
        operator: Operator,
        operand: Operand,
    ) -> Rule {
        let compared = table.compared_column(column);
        let exact = if column.ty.compared.is_some() {
            compared.clone()
        } else {
            table.exact_column(column)
        };
        self.uses.columns.push((table, column));
        if operator.is_equality() && !matches!(operand, Operand::Constants(..)) {
            self.uses.find_by(table, column);
        }
        Rule::Column(Box::new(ColumnTest { column, operator, operand, compared, exact }))
    }

    /// `path` is that of the claim so far.
    fn claims(&mut self, node: &Node, path: &str) -> Result<Rule> {
        self.each_of(node, |reader, node| {
            if node.is_table() {
                return reader.claims(
                    node,
                    &if path.is_empty() {
                        node.key().to_owned()
                    } else {
                        format!("{path}.{}", node.name)
                    },
                );
            }
            let is_offered = |it: Operator| it.is_equality() || it == Operator::CONTAINS;
            let operator = reader.operator(node, is_offered)?;
            let items = match node.items() {
                _ if path.is_empty() => {
                    return Err(node.mistake(
                        "`_claims` needs a claim's name, as in _claims.role._eq = \"admin\"",
                    ));
                }
                Some(items) if operator.takes_list() => items,
                None if operator.takes_list() => {
                    return Err(node.mistake(format!("`{}` takes a list", node.name)));
                }
                _ => vec![node.clone()],
            };
            let operands = items.iter().map(|it| reader.constant(it)).collect::<Result<_>>()?;
            Ok(Rule::Claim(ClaimTest { claim: reader.uses.claim(path), operator, operands }))
        })
    }

    fn operator(&self, node: &Node, is_offered: impl Fn(Operator) -> bool) -> Result<Operator> {
        let offered =
            Operator::ALL.iter().filter(|(it, ..)| is_offered(*it)).map(|(_, name, _)| *name);
        Operator::named(node.key())
            .filter(|it| is_offered(*it))
            .ok_or_else(|| self.file.unknown(&node.name, "there is no test", offered))
    }

    fn constant(&self, node: &Node) -> Result<Value> {
        match node.written()? {
            Written::Constant(value) => Ok(value),
            _ => Err(node.mistake(format!(
                "`{}` takes only constants here; for a choice, use `_or`",
                node.name
            ))),
        }
    }

    fn viewers(&mut self, node: &Node) -> Result<&'static Table> {
        self.uses.needs_token = true;
        self.viewers.ok_or_else(|| {
            node.mistake("this needs the viewer, and so a section [viewer] that does not use it")
        })
    }

    pub fn viewer_column(&mut self, node: &Node, name: &Name) -> Result<usize> {
        let viewers = self.viewers(node)?;
        let column = self.present(viewers, name)?;
        if !column.ty.is_ordered {
            return Err(node.mistake(format!("`{name}` has a type that cannot be compared")));
        }
        Ok(self.uses.viewer_column(column))
    }

    pub fn present(&mut self, table: &'static Table, name: &Name) -> Result<&'static Column> {
        let known = table.columns.iter().filter(|it| !it.is_lost);
        let missing = || {
            self.file.unknown(
                name,
                &format!("`{}` has no column", table.label),
                known.clone().map(|it| it.name.as_str()),
            )
        };
        let column = known.clone().find(|it| it.name == *name.get_ref()).ok_or_else(missing)?;
        self.uses.columns.push((table, column));
        Ok(column)
    }

    pub fn shown(&mut self, at: &Name, table: &'static Table) -> Result<Shown> {
        if let Some(obstacle) = &table.obstacle {
            return Err(self
                .file
                .mistake(at, format!("`{}` cannot be used: {obstacle}", table.label)));
        }
        let shown = Shown::of(self.file, table)?;
        self.uses.columns.extend(shown.columns.iter().map(|column| (table, *column)));
        Ok(shown)
    }
}

fn negated_unless(holds: bool, rule: Rule) -> Rule {
    if holds { rule } else { Rule::Not(Box::new(rule)) }
}
