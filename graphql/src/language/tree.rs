//! Turns apollo-parser's tree into async-graphql's.

use std::collections::HashMap;

use apollo_parser::{
    SyntaxKind, SyntaxNode,
    cst::{self, CstNode},
};
use async_graphql::{
    Name, Pos, Positioned,
    indexmap::IndexMap,
    parser::types::{
        BaseType, Directive, DocumentOperations, ExecutableDocument, Field, FragmentDefinition,
        FragmentSpread, InlineFragment, OperationDefinition, OperationType, Selection,
        SelectionSet, Type, TypeCondition, VariableDefinition,
    },
};
use async_graphql_value::Value;

use crate::error::{Error, Located};

type Result<T> = std::result::Result<T, Located>;

/// The document must have been parsed without errors.
pub(super) fn convert(text: &str, document: &cst::Document) -> Result<ExecutableDocument> {
    let mut converter = Converter(Positions::new(text));
    let (mut named, mut anonymous, mut fragments) = (HashMap::new(), None, HashMap::new());
    for definition in document.definitions() {
        let position = converter.position(&definition);
        let refuse = |problem: String| Err(Error::bad_input(problem).at(position));
        match definition {
            cst::Definition::OperationDefinition(it) => {
                let name = it.name().map(|name| Name::new(name.text()));
                let operation = Positioned::new(converter.operation(&it)?, position);
                match name {
                    Some(name) if named.contains_key(&name) => {
                        return refuse(format!("operation {name} is defined twice"));
                    }
                    Some(name) if anonymous.is_none() => _ = named.insert(name, operation),
                    None if anonymous.is_none() && named.is_empty() => anonymous = Some(operation),
                    _ => return refuse("an operation without a name must be the only one".into()),
                }
            }
            cst::Definition::FragmentDefinition(it) => {
                let name = converter.name(it.fragment_name().and_then(|name| name.name()))?.node;
                let fragment = Positioned::new(converter.fragment(&it)?, position);
                if fragments.insert(name.clone(), fragment).is_some() {
                    return refuse(format!("fragment {name} is defined twice"));
                }
            }
            _ => return refuse("a document may define only operations and fragments".into()),
        }
    }
    let operations = match anonymous {
        Some(operation) => DocumentOperations::Single(operation),
        None if named.is_empty() => {
            return Err(Error::bad_input("the document has no operation").into());
        }
        None => DocumentOperations::Multiple(named),
    };
    Ok(ExecutableDocument { operations, fragments })
}

/// Finds lines and columns in one pass, so it must be asked in the order of the text.
pub(super) struct Positions<'a> {
    text: &'a str,
    index: usize,
    position: Pos,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, index: 0, position: Pos { line: 1, column: 1 } }
    }

    pub fn of(&mut self, index: usize) -> Pos {
        let (bytes, Pos { line, column }) = (self.text.as_bytes(), &mut self.position);
        for at in self.index..index.min(bytes.len()) {
            match bytes[at] {
                b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => (*line, *column) = (*line + 1, 1),
                _ => *column += usize::from(self.text.is_char_boundary(at)),
            }
        }
        self.index = self.index.max(index);
        self.position
    }
}

struct Converter<'a>(Positions<'a>);

impl Converter<'_> {
    fn position(&mut self, node: &impl CstNode) -> Pos {
        self.0.of(start_of(node.syntax()))
    }

    /// Converts a part that the grammar requires.
    fn part<N: CstNode, T>(
        &mut self,
        node: Option<N>,
        convert: impl FnOnce(&mut Self, N) -> Result<T>,
    ) -> Result<Positioned<T>> {
        let node = node
            .ok_or_else(|| self.refuse("the document's syntax is wrong: something is missing"))?;
        let position = self.position(&node);
        Ok(Positioned::new(convert(self, node)?, position))
    }

    fn parts<N: CstNode, T>(
        &mut self,
        nodes: Option<impl Iterator<Item = N>>,
        convert: impl Fn(&mut Self, N) -> Result<T>,
    ) -> Result<Vec<Positioned<T>>> {
        nodes.into_iter().flatten().map(|node| self.part(Some(node), &convert)).collect()
    }

    fn refuse(&self, problem: &'static str) -> Located {
        Error::bad_input(problem).at(self.0.position)
    }

    fn name(&mut self, name: Option<cst::Name>) -> Result<Positioned<Name>> {
        self.part(name, |_, name| Ok(Name::new(name.text())))
    }

    fn operation(&mut self, it: &cst::OperationDefinition) -> Result<OperationDefinition> {
        let ty = match it.operation_type() {
            Some(ty) if ty.mutation_token().is_some() => OperationType::Mutation,
            Some(ty) if ty.subscription_token().is_some() => OperationType::Subscription,
            _ => OperationType::Query,
        };
        let variables = it.variable_definitions().map(|it| it.variable_definitions());
        Ok(OperationDefinition {
            ty,
            variable_definitions: self.parts(variables, Self::variable)?,
            directives: self.directives(it.directives())?,
            selection_set: self.selections(it.selection_set())?,
        })
    }

    fn fragment(&mut self, it: &cst::FragmentDefinition) -> Result<FragmentDefinition> {
        Ok(FragmentDefinition {
            type_condition: self.condition(it.type_condition())?,
            directives: self.directives(it.directives())?,
            selection_set: self.selections(it.selection_set())?,
        })
    }

    fn condition(&mut self, it: Option<cst::TypeCondition>) -> Result<Positioned<TypeCondition>> {
        self.part(it, |this, it| {
            Ok(TypeCondition { on: this.name(it.named_type().and_then(|ty| ty.name()))? })
        })
    }

    fn variable(&mut self, it: cst::VariableDefinition) -> Result<VariableDefinition> {
        let constant = |this: &mut Self, value| {
            this.value(value)?
                .into_const()
                .ok_or_else(|| this.refuse("a default cannot be a variable"))
        };
        Ok(VariableDefinition {
            name: self.name(it.variable().and_then(|variable| variable.name()))?,
            var_type: self.part(it.ty(), Self::ty)?,
            default_value: it
                .default_value()
                .map(|it| self.part(it.value(), constant))
                .transpose()?,
            directives: self.directives(it.directives())?,
        })
    }

    fn ty(&mut self, it: cst::Type) -> Result<Type> {
        let base = match it {
            cst::Type::NamedType(it) => BaseType::Named(self.name(it.name())?.node),
            cst::Type::ListType(it) => BaseType::List(Box::new(self.part(it.ty(), Self::ty)?.node)),
            cst::Type::NonNullType(it) => {
                let inner =
                    self.part(it.syntax().children().find_map(cst::Type::cast), Self::ty)?;
                return Ok(Type { nullable: false, ..inner.node });
            }
        };
        Ok(Type { base, nullable: true })
    }

    fn selections(&mut self, it: Option<cst::SelectionSet>) -> Result<Positioned<SelectionSet>> {
        self.part(it, |this, it| {
            Ok(SelectionSet { items: this.parts(Some(it.selections()), Self::selection)? })
        })
    }

    fn selection(&mut self, it: cst::Selection) -> Result<Selection> {
        Ok(match it {
            cst::Selection::Field(it) => Selection::Field(self.part(Some(it), Self::field)?),
            cst::Selection::FragmentSpread(it) => {
                Selection::FragmentSpread(self.part(Some(it), |this, it| {
                    Ok(FragmentSpread {
                        fragment_name: this
                            .name(it.fragment_name().and_then(|name| name.name()))?,
                        directives: this.directives(it.directives())?,
                    })
                })?)
            }
            cst::Selection::InlineFragment(it) => {
                Selection::InlineFragment(self.part(Some(it), |this, it| {
                    Ok(InlineFragment {
                        type_condition: it
                            .type_condition()
                            .map(|it| this.condition(Some(it)))
                            .transpose()?,
                        directives: this.directives(it.directives())?,
                        selection_set: this.selections(it.selection_set())?,
                    })
                })?)
            }
        })
    }

    fn field(&mut self, it: cst::Field) -> Result<Field> {
        Ok(Field {
            alias: it.alias().map(|alias| self.name(alias.name())).transpose()?,
            name: self.name(it.name())?,
            arguments: self.arguments(it.arguments())?,
            directives: self.directives(it.directives())?,
            selection_set: match it.selection_set() {
                None => Positioned::default(),
                selections => self.selections(selections)?,
            },
        })
    }

    fn directives(&mut self, it: Option<cst::Directives>) -> Result<Vec<Positioned<Directive>>> {
        self.parts(it.map(|it| it.directives()), |this, it| {
            Ok(Directive {
                name: this.name(it.name())?,
                arguments: this.arguments(it.arguments())?,
            })
        })
    }

    fn arguments(
        &mut self,
        it: Option<cst::Arguments>,
    ) -> Result<Vec<(Positioned<Name>, Positioned<Value>)>> {
        let arguments = it.into_iter().flat_map(|it| it.arguments());
        arguments
            .map(|it| Ok((self.name(it.name())?, self.part(it.value(), Self::value)?)))
            .collect()
    }

    fn value(&mut self, it: cst::Value) -> Result<Value> {
        Ok(match it {
            cst::Value::Variable(it) => Value::Variable(self.name(it.name())?.node),
            cst::Value::StringValue(it) => Value::String(it.into()),
            cst::Value::IntValue(_) | cst::Value::FloatValue(_) => {
                let number = first_token(it.syntax()).and_then(|token| token.text().parse().ok());
                Value::Number(number.ok_or_else(|| self.refuse("this number is too large"))?)
            }
            cst::Value::BooleanValue(it) => Value::Boolean(it.true_token().is_some()),
            cst::Value::NullValue(_) => Value::Null,
            cst::Value::EnumValue(it) => Value::Enum(self.name(it.name())?.node),
            cst::Value::ListValue(it) => {
                Value::List(it.values().map(|it| self.value(it)).collect::<Result<_>>()?)
            }
            cst::Value::ObjectValue(it) => Value::Object(self.input_fields(&it)?),
        })
    }

    /// A field that is given twice with one value has one meaning, and so passes.
    fn input_fields(&mut self, it: &cst::ObjectValue) -> Result<IndexMap<Name, Value>> {
        let mut fields = IndexMap::new();
        for field in it.object_fields() {
            let (name, value) =
                (self.name(field.name())?, self.part(field.value(), Self::value)?.node);
            if fields.get(&name.node).is_some_and(|earlier| *earlier != value) {
                let problem =
                    format!("the input field `{name}` is given twice, with different values");
                return Err(Error::bad_input(problem).about(name.node.to_string()).at(name.pos));
            }
            fields.insert(name.node, value);
        }
        Ok(fields)
    }
}

fn first_token(node: &SyntaxNode) -> Option<apollo_parser::SyntaxToken> {
    let mut tokens = std::iter::successors(node.first_token(), |token| token.next_token());
    tokens.find(|it| {
        !matches!(it.kind(), SyntaxKind::WHITESPACE | SyntaxKind::COMMENT | SyntaxKind::COMMA)
    })
}

fn start_of(node: &SyntaxNode) -> usize {
    first_token(node).map_or(node.text_range(), |token| token.text_range()).start().into()
}
